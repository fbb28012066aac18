"""Microsoft Teams: activities in, Adaptive Cards out."""

import os

# Otherwise importing the SDK loads the nearest .env file, even a parent folder's, into the environment.
os.environ.setdefault("PYTHON_DOTENV_DISABLED", "1")
