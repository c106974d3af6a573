"""The lab's AWS API: moto with the corrections in this folder, and a few paths under /_lab/ for the lab itself."""
import json
import logging
import os
import threading
from urllib.parse import parse_qsl

for check in "MOTO_EC2_ENABLE_INSTANCE_TYPE_VALIDATION", "MOTO_ENABLE_AMI_VALIDATION", "MOTO_ENABLE_KEYPAIR_VALIDATION":
    os.environ[check] = "true"
os.environ["MOTO_IAM_LOAD_MANAGED_POLICIES"] = "true"

import addresses, balancers, buckets, calls, capacity, cbor, classic, images, in_use, instances  # noqa: E401, E402, F401
import distributions, groups, machines, reading, rights, rules, volumes  # noqa: E401, E402, F401
from moto.server import DomainDispatcherApplication, create_backend_app  # noqa: E402
from werkzeug.serving import WSGIRequestHandler, make_server, run_simple  # noqa: E402

OWN_PATHS = {
    "/_lab/calls": calls.by_key,
    "/_lab/cloud": lambda: groups.tick(moto) or reading.cloud(),
    "/_lab/counts": reading.counts,
    "/_lab/denied": lambda: rights.denied,
    "/_lab/interrupt": groups.interrupt,
    "/_lab/shortage": capacity.set_shortage,
    "/_lab/publish-image": lambda: images.publish(reading.regions()),
}
moto = DomainDispatcherApplication(create_backend_app)
# moto's objects are not safe to share between threads.
lock = threading.Lock()


def recorded(environ, start_response):
    calls.record(environ)
    return moto(environ, start_response)


def application(environ, start_response):
    with lock:
        own = OWN_PATHS.get(environ["PATH_INFO"])
        if not own:
            return cbor.in_front_of(recorded)(environ, start_response)
        body = json.dumps(own(**dict(parse_qsl(environ["QUERY_STRING"], keep_blank_values=True)))).encode()
    start_response("200 OK", [("Content-Type", "application/json"), ("Content-Length", str(len(body)))])
    return [body]


def for_machines(environ, start_response):
    with lock:
        return machines.in_front_of(moto)(environ, start_response)


class WholeReplies(WSGIRequestHandler):
    """Sends a reply's head and body together. Go's SDK can drop the connection between them, and then repeats the call."""

    def run_wsgi(self):
        if "Expect" not in self.headers:
            self.wfile = self.connection.makefile("wb")
        super().run_wsgi()


logging.getLogger("werkzeug").addFilter(lambda record: "/_lab/cloud HTTP" not in record.getMessage())
threading.Thread(target=make_server("127.0.0.1", 5001, for_machines, threaded=True).serve_forever, daemon=True).start()
run_simple("127.0.0.1", 5000, application, threaded=True, request_handler=WholeReplies)
