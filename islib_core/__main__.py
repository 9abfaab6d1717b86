"""`python -m islib_core` is the `islib` command."""

from islib_core.cli.main import main

if __name__ == "__main__":
    main()
