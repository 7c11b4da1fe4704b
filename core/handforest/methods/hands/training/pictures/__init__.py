"""What the networks learn from: labelled frames, cropped, mixed and photographed afresh. No PyTorch."""
