"""The verifier's benchmark changes what it says it does."""

from benchmarks.mutations import CELLS, CONTACTS, DIGITS, OTHERS_CONTACT, UNITS, mutations
from rag.verification.verifier import Fault, verify
from tests.support.claims import asked, claim, seen


def test_each_change_to_a_right_claim_is_made_and_stopped():
    ask, changes = asked("What are the limits, and who can help?"), []
    for right in (
        claim("$170", "The Hotel limit for Perryford is $95 in Winter."),
        claim("boot", "The boot allowance is $85 a year."),
        claim("0102", "Bram Soto's phone is 020 7946 0102."),
    ):
        [support] = verify([right], ask, seen())
        changes += mutations(right, support, seen())
    assert {sort for sort, _ in changes} == {CELLS, CONTACTS, DIGITS, OTHERS_CONTACT, UNITS}
    assert "The Hotel limit for Perryford is $90 in Winter." in [changed.text for _, changed in changes]
    assert [each.text for _, each in changes if not isinstance(verify([each], ask, seen())[0], Fault)] == []
