"""The command line, as `python -m lzproofs`."""

from lzproofs.cli import main

if __name__ == "__main__":
    main()
