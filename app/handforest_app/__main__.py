"""`python -m handforest_app` is the `handforest` command."""

from handforest_app.cli.main import main

if __name__ == "__main__":
    main()
