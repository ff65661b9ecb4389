"""The Impact page on catalogs that are large, circular or hostile."""

import json
from itertools import combinations

import pytest
from support import serving

from memsieve.interfaces.console.lineage import MOST_DRAWN, lay_out

pytestmark = pytest.mark.embedded


@pytest.fixture
def catalog(sieve, tmp_path):
    """Imports OpenLineage events in which each table takes its `id` from its parents."""

    def load(parents):
        def table(name, **facets):
            schema = {"fields": [{"name": "id", "type": "int"}]}
            return {"namespace": "db", "name": name, "facets": {"schema": schema, **facets}}

        def event(child, sources):
            fields = [{"namespace": "db", "name": name, "field": "id"} for name in sources]
            return {
                "eventType": "COMPLETE",
                "eventTime": "2026-01-01T00:00:00Z",
                "run": {"runId": child},
                "job": {"namespace": "jobs", "name": f"make {child}"},
                "inputs": [table(name) for name in sources],
                "outputs": [
                    table(child, columnLineage={"fields": {"id": {"inputFields": fields}}})
                ],
            }

        path = tmp_path / "events.json"
        path.write_text(json.dumps([event(*each) for each in parents.items()]), encoding="utf-8")
        assert sieve.import_catalog(path).problems == []

    return load


def test_a_large_lineage_is_capped_in_the_drawing_and_never_in_the_count(sieve, catalog, sign_in):
    catalog({f"t{n}": [f"t{n // 5 - 1}" if n >= 5 else "root"] for n in range(60)})
    run = sieve.impact("db/root", "id", "drop")

    lineage = lay_out(run)

    assert (len(lineage.boxes), lineage.hidden) == (MOST_DRAWN, 61 - MOST_DRAWN)
    assert len(lineage.curves) == MOST_DRAWN - 1
    assert all(a.x != b.x or abs(a.y - b.y) > a.height for a, b in combinations(lineage.boxes, 2))
    assert all(0 <= box.y <= lineage.height - box.height for box in lineage.boxes)
    assert "60 assets affected; 21 of them not drawn" in sign_in().get(f"/impact/runs/{run.run_id}")


def test_a_circular_lineage_is_drawn(sieve, catalog):
    catalog({"a": ["root", "b"], "b": ["a"]})
    boxes = lay_out(sieve.impact("db/root", "id", "drop")).boxes
    assert [box.asset.name for box in sorted(boxes, key=lambda box: box.x)] == ["root", "a", "b"]


def test_catalog_text_is_escaped_and_only_an_admin_is_offered_the_decision(catalog, sign_in):
    catalog({"<img src=x>": ["root"]})
    change = {"asset": "db/root", "column": "id", "change": "drop", "new_name": "left over"}
    reader, admin = sign_in("r", "reader"), sign_in()
    for page in (reader.post("/impact", **change), reader.get("/impact")):
        assert "&lt;img src=x&gt;" in page
        assert "<img" not in page
        assert "/approve" not in page
    assert "/approve" in admin.post("/impact", **change)
    assert "id" in admin.post("/impact", 404, **change | {"column": "idd"}).split('"problem"')[1]


def test_an_admin_picks_the_scope_that_an_incident_goes_to(sieve, catalog, sign_in):
    catalog({"a": ["root"]})
    sieve.remember("A note", scope="shop")
    admin = sign_in()
    page = admin.get("/impact", change="rename", new_name="key", scope="shop")
    assert '<option value="shop" selected>' in page
    assert 'name="new_name" value="key"' in page
    admin.post("/impact", asset="db/root", column="id", change="drop", scope="shop")
    assert [run.scope for run in sieve.impact_runs().runs] == ["shop"]
    assert "shop" not in sign_in("bot", "writer", scopes=["docs", "web"]).get("/impact")


def test_a_guest_of_the_public_demo_sees_an_analysis_that_is_not_kept(sieve):
    proposed = sieve.seed_demo().impact
    change = {"asset": proposed.asset, "column": proposed.column, "change": "rename"}
    with serving(sieve, public_demo=True) as server:
        assert "Not saved" in server.client().post("/console/impact", data=change).text
    assert [run.run_id for run in sieve.as_guest().impact_runs().runs] == [proposed.run_id]


def test_a_run_reads_plainly_and_says_when_its_incident_is_gone(sieve, sign_in):
    run, admin = sieve.seed_demo().impact, sign_in(namespace="demo")
    path = f"/impact/runs/{run.run_id}"
    page = admin.post(f"{path}/approve")
    assert ("remembered as" in page, "loses_column" in page) == (True, False)
    admin.post(f"/memories/{sieve.as_guest().impact_run(run.run_id).memory_id}/forget")
    page = admin.get(path)
    assert ("remembered as" in page, "has been forgotten" in page) == (False, True)
    shown = sieve.as_guest().impact_run(run.run_id)
    assert "incident is forgotten" in shown.stages[-1].summary
    assert "2 breaks, 2 blocked, 1 losing the column" in shown.evidence[1]


def test_a_name_that_several_assets_have_is_a_choice_that_keeps_the_form(catalog, sign_in):
    catalog({"north.orders": ["root"], "south.orders": ["root"]})
    page = sign_in().post("/impact", asset="orders", column="id", change="drop")
    assert page.count("orders&amp;column=id&amp;change=drop") == 2
