"""Makes the folder that holds the catalog, the index and the certificates."""

from pathlib import Path

from rag.errors import PolicybotError

# The catalog holds private channels' documents.
OWNER_ONLY = 0o700


def make_data_folder(folder: Path) -> None:
    try:
        folder.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
    except OSError as error:
        raise PolicybotError(
            f"The data folder {folder} cannot be made: {error.strerror}. Check POLICYBOT_DATA_DIR."
        ) from error
