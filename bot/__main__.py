"""`python -m bot` is `policybot`."""

from bot.cli.main import main

if __name__ == "__main__":
    main()
