from dataclasses import replace

import pytest

from tests.support.networks import random_network
from xlnn.errors import OptionError
from xlnn.options import TrainOptions


@pytest.mark.parametrize(
    ("name", "spellings", "value"),
    [
        ("hidden", ["16,8", " 16; 8", "16 8", [16, 8], (16.0, 8.0)], (16, 8)),
        ("hidden", [0, "0", [], 0.0], ()),
        ("epochs", [200, "200", 200.0, "2e2"], 200),
        ("batch", ["full", " FULL "], "full"),
        ("history", [True, "TRUE", "yes", 1, 1.0], True),
        ("target", ["a, b", ["a, b"]], ("a, b",)),
        ("positive", [1, 1.0, "1"], "1"),
        ("step", [None, ""], None),
    ],
)
def test_python_the_command_line_and_cells_spell_the_same_option(name, spellings, value):
    assert [getattr(TrainOptions.parse({name: given}), name) for given in spellings] == [value] * len(
        spellings
    )


def test_names_may_be_written_as_flags_or_words():
    for name in ("--holdout-by", "Holdout by", "holdout_by"):
        assert TrainOptions.parse({name: "Day"}).holdout_by == "Day"


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("hidden", ["4,0", "a", "1,2,3,4", -1, 2.5]),
        ("epochs", [0, 1.5, "many", True, "inf"]),
        ("step", [0, -1, "nan", "inf"]),
        ("holdout", [1, -0.1, 20]),
        ("threshold", [0, 1]),
        ("name", ["net1", "R", "rc", "R1C1", "my net", "1net", "NNPREDICT", "p_net", "=net", "true"]),
    ],
)
def test_a_wrong_value_names_the_option_and_what_it_takes(name, wrong):
    for value in wrong:
        with pytest.raises(OptionError, match=f'^`{name}` takes .*, not "{value}"'):
            TrainOptions.parse({name: value})


def test_a_misspelt_option_gets_a_suggestion():
    with pytest.raises(OptionError, match='Did you mean "epochs"'):
        TrainOptions.parse({"epoch": 3})


def test_another_recipe_does_not_inherit_hyperparameters():
    classic = TrainOptions.parse({"recipe": "classic", "step": 2, "batch_norm": True, "holdout": 0.3})
    trained = random_network(**classic.given())
    assert trained.options_again({}) == replace(classic, target=("Price",))
    assert trained.options_again({"recipe": "auto"}) == TrainOptions(("Price",), holdout=0.3)


def test_a_share_can_be_a_percentage():
    options = TrainOptions.parse({"holdout": "20%", "threshold": " 7 % "})
    assert (options.holdout, options.threshold) == (0.2, 0.07)
    for wrong in ("100%", "%", "20%%"):
        with pytest.raises(OptionError, match="`holdout` takes"):
            TrainOptions.parse({"holdout": wrong})
