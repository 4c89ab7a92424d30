"""Headers and labels that a spreadsheet would like to take for something else."""

from hypothesis import strategies as st

AWKWARD = [
    *(
        "=1+1",
        "+A",
        "@x",
        "-x",
        "007",
        "1-2",
        "a*",
        'say "hi"',
        '"quoted"',
        "'tis",
        "'=1",
        "1e5",
        "1,5",
        "12%",
    ),
    *("Mar1", "true", "#N/A", "{=1}", "<r>a</r>", "_x0041_", "Sheet1!A1", "http://example.com", "{0}"),
    *("two\nlines", "a\tb", "a\rb", "a\x01b", "Ünï 😀", "x1" * 150),
]
TEXTS = st.one_of(
    st.sampled_from(AWKWARD),
    st.text(st.characters(exclude_categories=["Cs", "Cn"], exclude_characters="\0"), max_size=12)
    .map(str.strip)
    .filter(bool),
)
