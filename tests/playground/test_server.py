"""The local server answers its own page, and nothing else."""

import json
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.request import urlopen

import pytest

from micrograd_mlp.cli import main
from micrograd_mlp.playground.core import MOST_REQUEST_BYTES


def request(server, path, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", server.server_port, timeout=30)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    answer = response.status, response.read().decode()
    connection.close()
    return answer


def ask(server, message, query="tab=a"):
    status, text = request(server, f"/ask?token={server.token}&{query}", json.dumps(message))
    return json.loads(text) if status == 200 else status


def test_it_listens_on_loopback_only(server):
    assert server.socket.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize("body", [None, "{}"])
def test_a_request_needs_the_token_and_its_own_host_and_origin(server, body):
    path = "/" if body is None else "/ask"
    own = f"{path}?token={server.token}&new=yes"
    assert request(server, own, body)[0] == 200
    assert request(server, own, body, Origin=f"http://127.0.0.1:{server.server_port}")[0] == 200
    for wrong in [path, f"{path}?token=", f"{path}?token=wrong", f"{path}?token=%C3%A9"]:
        status, text = request(server, wrong, body)
        assert status == 403 and "token" in text and server.token not in text
    assert request(server, own, body, Host=f"school.example:{server.server_port}")[0] == 403
    assert request(server, own, body, Origin="http://school.example")[0] == 403
    assert request(server, own, body, Origin="null")[0] == 403
    assert request(server, f"/setup.cfg?token={server.token}", body)[0] == 404


def test_a_request_past_the_limit_is_refused_before_it_is_read(server):
    path = f"/ask?token={server.token}&new=yes"
    assert request(server, path, "", Content_Length=str(MOST_REQUEST_BYTES + 1))[0] == 413
    assert request(server, path, "", Content_Length="-1")[0] == 411
    assert "does not understand" in request(server, path, b"\xff not JSON")[1]


def test_each_tab_has_its_own_run(server):
    assert ask(server, {"do": "step"}, "tab=a&new=yes")["frame"]["epoch"] == "1"
    assert ask(server, {"do": "look"}, "tab=b&new=yes")["frame"]["epoch"] == "0"
    assert ask(server, {"do": "step"}, "tab=a")["frame"]["epoch"] == "2"
    assert ask(server, {"do": "step"}, "tab=forgotten") == 410  # not someone else's default


def test_code_in_a_link_is_never_run(server, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    ask(server, {"do": "set", "changes": {"code": code}}, "tab=a&new=yes")
    assert "error" in ask(server, {"do": "run", "code": code})
    assert "error" in ask(server, {"do": "set", "changes": {"features": code}})
    assert list(tmp_path.iterdir()) == []


def test_the_command_prints_its_address_first_and_ends_on_ctrl_c():
    command = [
        sys.executable,
        "-m",
        "micrograd_mlp",
        "playground",
        "--no-browser",
        "--preset",
        "xor",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            address = process.stdout.readline().decode().strip()
            assert address.startswith("http://127.0.0.1:") and address.endswith("#preset=xor")
            assert b">Train<" in urlopen(address).read()
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[1] == b"" and process.returncode == 0


def test_the_command_explains_bad_options(server, capsys):
    for options, cause in [
        (["--port", str(server.server_port)], "cannot use port"),
        (["--port", "99999"], "0 to 65535"),
        (["--preset", "nothing"], "xor"),
        (["--link", "#lr=fast"], "must be a number"),
    ]:
        assert main(["playground", "--no-browser", *options]) == 2
        assert cause in capsys.readouterr().err
