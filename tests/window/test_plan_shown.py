import pytest

from benchmarks.business_tables import commissions
from xlnn.options import TrainOptions
from xlnn.tables import read_table
from xlnn.window.column_roles import ColumnRoles, ListedRole


@pytest.mark.needs("Xvfb")
@pytest.mark.parametrize(("answer", "inputs"), [("Ignore", ["Deals"]), ("Input", ["Rep", "Deals"])])
def test_the_question_holds_training_back_until_it_is_answered(open_on, answer, inputs):
    user = open_on(read_table(commissions(0)), hidden=0)
    question = user.layout.job.question
    assert "Rep holds people's names" in question.label["text"]
    user.click("Train")
    assert user.session.run is None
    question.answers[answer].invoke()
    assert not question.winfo_manager()
    user.wait_until(lambda: "The test will show" in user.decided)
    user.train()
    assert user.session.model.inputs == inputs


def test_one_click_makes_amounts_of_codes(sales):
    roles = ColumnRoles(
        read_table({"Store": [2001 + row % 8 for row in range(120)], **sales}), TrainOptions()
    )
    assert (roles.lines[0].use, roles.lines[0].note) == ("Category", "8 codes, not amounts")
    roles.assign(["Store"], ListedRole.INPUT)
    assert (roles.lines[0].use, roles.lines[0].kind) == ("Input", "number")
    assert roles.options()["amount"] == ("Store",)
