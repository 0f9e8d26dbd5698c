"""Serves the page on loopback, to the one browser tab that has the launch URL."""

import gc
import logging
import secrets
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path

import orjson
from pydantic import ValidationError

from ..errors import InputError, SetupError, ThesaurusError
from .api import REQUESTS
from .session import Session

try:
    import flask
    from waitress.server import create_server
    from werkzeug.exceptions import HTTPException
except ImportError:
    raise SetupError(
        'The review page needs its extra. In the checkout, run: pip install ".[review]"'
    ) from None

_LOOPBACK = "127.0.0.1"
_PAGE = Path(__file__).parent / "page"
_MAX_REQUEST_BYTES = 1 << 20
# Windows takes these from its registry, where .js is often text/plain, which browsers will not run.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _json(value: object, status: int = 200) -> flask.Response:
    return flask.Response(orjson.dumps(value), status, mimetype="application/json")


def make_app(session: Session, token: str, report: Callable[[Exception], None]) -> flask.Flask:
    """Return the page under `/TOKEN/`. A cookie would also go to every other port of this host."""
    app = flask.Flask(__name__, static_folder=None)

    @app.before_request
    def refuse_strangers() -> flask.Response | None:
        request = flask.request
        host = request.headers.get("Host", "")
        # Any port is allowed in the name, since an SSH tunnel may change it.
        local = host.partition(":")[0] in (_LOOPBACK, "localhost")
        same_origin = request.headers.get("Origin", f"http://{host}") == f"http://{host}"
        given = request.path.split("/")[1]
        if local and same_origin and secrets.compare_digest(given.encode(), token.encode()):
            return None
        message = "起動時に表示された URL を開いてください。\nOpen the URL that was printed at launch.\n"
        return flask.Response(message, 403, mimetype="text/plain")

    @app.get(f"/{token}/")
    @app.get(f"/{token}/<name>")
    def page(name: str = "index.html") -> flask.Response:
        return flask.send_from_directory(_PAGE, name, mimetype=_MEDIA_TYPES.get(Path(name).suffix))

    # Even questions are posted, which keeps terms out of the browser's history.
    @app.post(f"/{token}/api/<name>")
    def api(name: str) -> flask.Response:
        if name not in REQUESTS:
            flask.abort(404)
        request = REQUESTS[name].model_validate_json(flask.request.get_data())
        with session.queue() as queue:
            return _json(request.answer(session, queue))

    @app.errorhandler(Exception)
    def explain(error: Exception) -> flask.Response:
        if isinstance(error, HTTPException):
            return _json({"error": error.name}, error.code or 500)
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            return _json({"error": f"{'.'.join(map(str, first['loc']))}: {first['msg']}."}, 400)
        if isinstance(error, ThesaurusError):
            japanese = {"japanese": error.japanese} if error.japanese else {}
            return _json({"error": str(error), **japanese}, 409 if isinstance(error, InputError) else 503)
        report(error)
        return _json({"error": "The request failed. The terminal says where."}, 500)

    @app.after_request
    def protect(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    return app


def serve(
    session: Session, port: int, announce: Callable[[str], None], report: Callable[[Exception], None]
) -> None:
    """Serve until interrupted. `announce` gets the launch URL; port 0 takes a free one."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError:
        raise SetupError(
            f"Port {port} is in use or not allowed. Choose another, or leave out --port."
        ) from None
    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress").setLevel(logging.CRITICAL)  # its messages quote paths, and so the token
    server = create_server(
        make_app(session, token, report),
        sockets=[listener],
        max_request_body_size=_MAX_REQUEST_BYTES,
        # Past these sizes it would spool terms and sentences to temporary files.
        inbuf_overflow=2 * _MAX_REQUEST_BYTES,
        outbuf_overflow=1 << 30,
    )
    # A request gives up the interpreter at each query, and must get it back soon from the background.
    sys.setswitchinterval(0.0005)
    # A full collection stops everything while it walks the queue, so let there be few.
    gc.set_threshold(20_000, 10, 50)
    gc.collect()  # loading has made one due
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a running refit is stopped too
    with listener, session.kept_current(report):
        announce(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/{token}/")
        server.run()
