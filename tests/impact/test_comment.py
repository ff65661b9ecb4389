"""The shipped workflow's last step, against a loopback stand-in for GitHub's comments."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from impact.samples import ORDERS, dbt, write
from markdown_it import MarkdownIt

from memsieve import InvalidInputError, MemsieveError
from memsieve.interfaces.cli.impact_report import markdown
from memsieve.interfaces.cli.pull_request import PullRequest

pytestmark = pytest.mark.embedded

WORKFLOW = Path(__file__).parents[2] / "docs/workflows/schema-impact.yml"
ISSUES = "/repos/acme/shop/issues"


class GitHub(BaseHTTPRequestHandler):
    def reply(self):
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        url, comments = urlsplit(self.path), self.server.comments
        status, answer = 403, {}
        if (self.command, url.path) == ("GET", f"{ISSUES}/7/comments"):
            size, page = (int(parse_qs(url.query)[key][0]) for key in ("per_page", "page"))
            status, answer = 200, comments[size * (page - 1) :][:size]
        elif self.headers["Authorization"] != "Bearer writes":
            pass
        elif (self.command, url.path) == ("POST", f"{ISSUES}/7/comments"):
            comments.append({"id": len(comments), "user": {"type": "Bot"}} | sent)
            status = 201
        elif self.command == "PATCH":
            comments[int(url.path.removeprefix(f"{ISSUES}/comments/"))] |= sent
            status = 200
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = do_PATCH = reply  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def comments(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        server.comments = []
        job = {
            "GITHUB_TOKEN": "writes",
            "GITHUB_API_URL": f"http://127.0.0.1:{server.server_port}",
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_EVENT_PATH": write(tmp_path / "event.json", {"pull_request": {"number": 7}}),
            "GITHUB_STEP_SUMMARY": tmp_path / "summary.md",
            "RUNNER_TEMP": tmp_path,
            "PROJECT_FOLDER": ".",
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        for name, value in job.items():
            monkeypatch.setenv(name, str(value))
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server.comments
        server.shutdown()
        thread.join()


def test_the_workflow_fails_with_one_comment_which_a_fix_then_updates(comments, tmp_path):
    step = yaml.safe_load(WORKFLOW.read_bytes())["jobs"]["impact"]["steps"][-1]
    dbt(tmp_path / "base/target")

    def push(columns):
        dbt(tmp_path / "target", sources={"orders": columns})
        command = [step["shell"], "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(command, cwd=tmp_path, timeout=240, check=False).returncode

    assert push(ORDERS[:3]) == 1
    assert "P1: Drop raw.orders.discount_amount" in comments[0]["body"]
    assert "P1: Drop" in (tmp_path / "summary.md").read_text(encoding="utf-8")
    assert push(ORDERS) == 0
    assert ["Schema changes: none" in each["body"] for each in comments] == [True]


def test_a_pasted_mark_is_left_alone_and_no_change_gets_no_comment(comments):
    PullRequest().comment("nothing", only_to_update=True)
    assert comments == []
    PullRequest().comment("first", only_to_update=False)
    pasted = comments.pop() | {"user": {"type": "User"}}
    comments += [pasted | {"id": number} for number in range(100)]
    for text in ("second", "third"):
        PullRequest().comment(text, only_to_update=False)
    assert [each["body"].split()[-1] for each in comments] == ["first"] * 100 + ["third"]


def test_a_token_that_cannot_write_or_a_job_without_a_pull_request_is_named(comments, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "reads")
    with pytest.raises(MemsieveError, match=r"403.*pull-requests: write"):
        PullRequest().comment("text", only_to_update=False)
    write(Path(os.environ["GITHUB_EVENT_PATH"]), {"ref": "main"})
    with pytest.raises(InvalidInputError, match="a pull request started"):
        PullRequest()


def test_the_comment_on_the_jaffle_shop_leads_with_a_table_of_changes(sieve, shared_data, tmp_path):
    old = shared_data / "catalog/dbt/jaffle_shop_v12_snowflake"
    manifest = json.loads((old / "manifest.json").read_bytes())
    nodes = manifest["nodes"]
    del (
        nodes["model.jaffle_shop.supplies"],
        manifest["semantic_models"]["semantic_model.jaffle_shop.supplies"],
    )
    orders = nodes["model.jaffle_shop.orders"]
    orders["compiled_code"] = orders["compiled_code"].replace("as is_food_order", "as has_food")
    write(tmp_path / "new/manifest.json", manifest)
    (tmp_path / "new/catalog.json").write_bytes((old / "catalog.json").read_bytes())
    comment = markdown(sieve.impact_diff(old, tmp_path / "new"))
    page = MarkdownIt().enable("table").render(comment)
    summary, renamed, removed = page.split("<h3>")
    assert summary.startswith("<h2>Schema changes: P0</h2>\n<table>")
    assert summary.count("<td>snowflake model</td>") == 2
    assert renamed.casefold().startswith("p0: rename orders.is_food_order to has_food</h3>")
    for cell in ("orders (semantic model)", "food_orders (metric)", "correctly (unit test)"):
        assert f"{cell}</td>" in renamed
    assert removed.startswith("P1: Remove supplies</h3>")
    assert page.count("<details>") == page.count("</details>") == 2
    assert len([line for line in comment.splitlines() if line]) < 60
