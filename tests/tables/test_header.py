import pytest

from tests.support.tables import csv_file, refusal
from xlnn.tables.read import read_table


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3\n4,5,6\n",
        "Title\n\n1,2,3\n4,5,6\n",
        "5.1,3.5,setosa\n4.9,3,virginica\n",
        "1,2,3,setosa\n4,3,1,setosa\n",
        "2026-01-05,red\n2026-01-06,blue\n",
        "7,?,3,1\n4,5,6,0\n2,2,2,1\n",
        "007,12\n008,13\n",
        "red,tall,yes\nblue,tall,no\nred,short,yes\n",
    ],
)
def test_a_first_row_of_data_is_never_used_as_names(tmp_path, text):
    assert "where the names of the columns should be" in refusal(csv_file(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Region,2019,2020,2021\nEast,5,3,4\n", ("Region", "2019", "2020", "2021")),
        ("label,0,1,2\n5,0,0,255\n", ("label", "0", "1", "2")),
        ("007,kind\n1,a\n2,b\n", ("007", "kind")),
        (",x\n0,5\n1,7\n", ("", "x")),
        (",a,b\nAnn,red,tall\nBob,blue,short\n", ("", "a", "b")),
        (",a,b,\nAnn,red,tall,x\nBob,blue,tall,y\nCy,red,short,z\n", ("", "a", "b", "")),
        ("Email,Post\nEmail,\n,Post\nEmail,\n", ("Email", "Post")),
        ("Shop,Fraud\na,Fraud\nb,Honest\n", ("Shop", "Fraud")),
        ("a,b\nx,y\nu,v\na,b\nx,v\n", ("a", "b")),
        ("Sales,,,,Updated,today\na,b,c,d,,\n1,2,3,4,,\n5,6,7,8,,\n", ("a", "b", "c", "d")),
        ("Made by,Ann\nOn,2026-01-05\n\nx,y\n1,2\n3,4\n", ("x", "y")),
        ("Inputs,,,Price\na,b,c,\n1,2,3,4\n5,6,7,8\n", ("a", "b", "c", "Price")),
        ('" Net\nprice ",b\n1,2\n', ("Net\nprice", "b")),
    ],
)
def test_unusual_headers(tmp_path, text, names):
    assert read_table(csv_file(tmp_path, text)).names == names


def test_wanted_names_find_a_header_that_looks_like_any_other_row(tmp_path):
    path = csv_file(tmp_path, "New cases\ncolour\nred\nblue\n")
    assert list(read_table(path, wanted=["Colour"]).rows()) == [["red"], ["blue"]]


def test_names_are_unique_whatever_their_case(tmp_path):
    message = refusal(csv_file(tmp_path, "Age,b, age\n1,2,3\n"))
    assert message.startswith(
        'data.csv line 1, column 3 repeats the name "age" of data.csv line 1, column 1.'
    )
