"""The entry point. It imports the command line itself, so that an early Ctrl-C is quiet too."""

import sys


def main() -> None:
    try:
        from oddsmith._cli import main as command_line

        command_line()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
