import pytest

from bot.settings import load_settings
from rag.errors import PolicybotError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_dotenv_file_is_read_however_it_was_saved(tmp_path, encoding):
    (tmp_path / ".env").write_text("POLICYBOT_HELP_CONTACT=Zoë\r\n", encoding=encoding)
    assert load_settings().help_contact == "Zoë"


def test_one_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / ".env").write_text("POLICYBOT_HELP_CONTACT=Zoë\n", encoding="latin-1")
    with pytest.raises(PolicybotError, match=r"\.env cannot be read: save it as UTF-8"):
        load_settings()
