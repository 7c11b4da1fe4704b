"""What goes into the pipeline, and what comes out."""
