"""A loopback stand-in for DataHub's metadata service. It knows only the calls that are made."""

import json
import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

PAGE = 7
"""Less than is asked for, as a server may give."""
_LINEAGE = ("upstreamLineage", "inputFields", "chartInfo", "dashboardInfo")


class StandIn:
    def __init__(self, records, token):
        self.aspects = defaultdict(dict)
        self.token, self.url = token, None
        self.incidents, self.writes = [], 0
        self.failing, self.withheld = {}, 0
        self.base_url, self.is_partial = None, False
        """With `is_partial` None, the server is too old to have that field."""
        for record in records:
            self.put(record)

    def put(self, record):
        body = record["aspect"]
        value = body["json"] if "json" in body else json.loads(body["value"])
        self.aspects[record["entityUrn"]][record["aspectName"]] = value

    def answer(self, path, body):
        if path == "/config":
            versions = {"acryldata/datahub": {"version": "v1.4.0"}}
            cloud = {"baseUrl": self.base_url} if self.base_url else {}
            return {"noCode": "true", "versions": versions, **cloud}
        if path.startswith("/entitiesV2/"):
            own = self.aspects.get(path.removeprefix("/entitiesV2/"), {})
            return {"aspects": {name: {"name": name, "value": each} for name, each in own.items()}}
        if path == "/api/graphql":
            return self._graphql(body["query"], body.get("variables", {}))
        if path == "/aspects":
            self.writes += 1
            for proposal in body.get("proposals") or [body["proposal"]]:
                self.put(proposal)
            return {"value": "ok"}
        return None

    def _graphql(self, query, variables):
        if "searchAcrossLineage(" in query:
            asked = variables["input"]
            page = _page(self._below(asked["urn"]), asked["start"])
            if "isPartial" in query:
                if self.is_partial is None:
                    return {"errors": [{"message": "Field 'isPartial' is undefined"}]}
                page["isPartial"] = self.is_partial
            return {
                "data": {"searchAcrossLineage": page | {"total": page["total"] + self.withheld}}
            }
        if "searchAcrossEntities(" in query:
            word = variables["query"].strip("*").lower()
            found = [
                u for u in self.aspects if u.startswith("urn:li:dataset") and word in u.lower()
            ]
            return {"data": {"searchAcrossEntities": _page(found, variables["start"])}}
        if "listEntityIncidents" in query:
            found = [
                {"urn": f"urn:li:incident:{n}", "title": t} for n, t in enumerate(self.incidents)
            ]
            shown = found[variables["start"] :][:PAGE]
            return {"data": {"entity": {"incidents": {"total": len(found), "incidents": shown}}}}
        if "relatedDocuments(" in query:
            found = [
                {
                    "urn": urn,
                    "subType": own["subTypes"]["typeNames"][0],
                    "info": own["documentInfo"],
                }
                for urn, own in self.aspects.items()
                if variables["urn"] in json.dumps(own.get("documentInfo", {}).get("relatedAssets"))
            ]
            return {"data": {"entity": {"relatedDocuments": {"documents": found}}}}
        if "globalViewsSettings" in query:
            return {"data": {"globalViewsSettings": None}}
        return {"errors": [{"message": "not supported"}]}

    def _below(self, root):
        reads = {u: json.dumps([own.get(n) for n in _LINEAGE]) for u, own in self.aspects.items()}
        found = [root]
        for upstream in found:
            found += [urn for urn, text in reads.items() if upstream in text and urn not in found]
        return found[1:]


def _page(urns, start):
    results = [{"entity": {"urn": urn}} for urn in urns[start : start + PAGE]]
    return {"total": len(urns), "searchResults": results}


@contextmanager
def serving(records, token):
    stand_in = StandIn(records, token)

    class Handler(BaseHTTPRequestHandler):
        def reply(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path = unquote(urlsplit(self.path).path)
            is_known = self.headers.get("Authorization") == f"Bearer {stand_in.token}"
            status = stand_in.failing.get(path, 200) if is_known else 401
            answer = stand_in.answer(path, json.loads(sent or "{}")) if status == 200 else {}
            data = json.dumps(answer or {}).encode()
            self.send_response(404 if answer is None else status)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = reply  # noqa: N815

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        stand_in.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield stand_in
        finally:
            server.shutdown()
            thread.join()
