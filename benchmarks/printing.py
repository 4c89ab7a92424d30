"""Results as Markdown tables, printed a row at a time."""


def start_table(*headers):
    print()
    print_row(*headers)
    print("|---" * len(headers) + "|")


def print_row(*cells):
    print("|", " | ".join(map(_text, cells)), "|", flush=True)


def _text(cell):
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:,.0f}" if cell >= 100 else f"{cell:#.3g}"
