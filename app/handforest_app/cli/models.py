"""`handforest models`."""

import sys

from handforest_app.cli.tables import print_table


def command() -> None:
    """List the shipped models and your own."""
    from handforest.model.store import list_models

    models = list_models(lambda error: print(f"handforest: {error}", file=sys.stderr))
    rows = [
        (m.name, " and ".join(sorted(m.needs)), "shipped" if m.shipped else "yours", m.path) for m in models
    ]
    print_table(("name", "reads", "from", "file"), rows)
