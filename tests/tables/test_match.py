import pytest

from rag.tables.match import Wording


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("lodging in Dallas Texas", ["Dallas, TX", "Dallas, GA", "Austin, TX"]),
        ("pay for a vice president", ["VP", "Director"]),
        ("cap for VPs", ["Vice President", "President"]),
        ("I am not a VP", ["Non-VP", "VP"]),
        ("exempt staff", ["Exempt", "Non-exempt"]),
        ("grades below director", ["Below director", "Above director"]),
        ("from Ayr to Bath", ["From Ayr to Bath", "From Bath to Ayr"]),
        ("after 4 years", ["After 4 years", "Under 4 years"]),
        ("I have 18 months of service", ["1-2 years", "Under 1 year", "18-20 years"]),
        ("ab3 pay", ["AB-03", "AB-04"]),
        ("grade 5", ["G5", "G6"]),
        ("clerk 2", ["Clerk II", "Clerk I", "Clerk III"]),
        ("what does band a get", ["Band A", "Band B"]),
        ("accomodation", ["Accommodation", "Accreditation"]),
        ("on 3 January 2031", ["Oct 1 - Mar 31", "Apr 1 - Sep 30"]),
        ("in May 2030", ["12 May 2030", "12 May 2031"]),
        ("parttime", ["Part-time", "Full-time"]),
        ("a senior manager", ["Sr Mgr", "Jr Mgr"]),
        ("a manager", ["Manager", "Senior manager"]),
    ],
)
def test_the_first_label_fits_best(text, labels):
    assert Wording(text).best(labels) == [0]


@pytest.mark.parametrize(
    ("text", "label"),
    [("Iceland", "Ireland"), ("employer", "Employee"), ("Niger", "Nigeria"), ("$5", "5 days"), ("not a VP", "VP")],
)
def test_a_neighbour_does_not_fit(text, label):
    assert Wording(text).fit(label).score == 0


def test_a_fit_says_what_was_left_unsaid():
    fit = Wording("a manager's cap").fit("Senior manager (all sites)")
    assert [term.text for term in fit.missing] == ["Senior", "sites"]
    assert fit.coverage == 0.5


def test_an_initial_and_a_numeral_do_not_make_another_numeral():
    assert Wording("Inspector II").fit("Inspector III").said.keys() == {0}
