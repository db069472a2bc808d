"""A bot behind HTTPS, with a certificate of its own."""

import shutil
import ssl
import subprocess

import pytest

from tests.support import ScriptedServer, read_rows, write_bank


@pytest.fixture
def secure():
    if not shutil.which("openssl"):
        pytest.skip("there is no openssl on PATH")
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out own.pem"
    names = "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{request} {names}".split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("own.pem", "key.pem")
    server = ScriptedServer()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http:", "https:")
    write_bank([("Open?",)], headers=["Question"])
    with server:
        yield server


def test_its_certificate_must_be_trusted(cli, secure, monkeypatch):
    arguments = ("ask", "bank.csv", "--url", secure.url, "--retries", "0")
    assert "CERTIFICATE_VERIFY_FAILED" in cli(*arguments, code=3).err and not secure.requests
    monkeypatch.setenv("SSL_CERT_FILE", "own.pem")
    cli(*arguments)
    assert read_rows("answered.csv")[0]["Chatbot Response"] == "Echo: Open?"


def test_only_the_sessions_may_be_behind_it(cli, secure, server, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "own.pem")
    secure.script = lambda request: (200, {})
    cli("ask", "bank.csv", "--url", server.url, "--session-url", secure.url)
    assert len(secure.requests) == len(server.requests) == 1
