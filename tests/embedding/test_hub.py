"""A model's files from a mock of Hugging Face: a fault is never taken for a file that does not exist."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from sail_pdf import Error
from sail_pdf.embedding.models import reranker
from sail_pdf.embedding.models.embedding import choose_model
from sail_pdf.embedding.models.files import Files

COMMIT = "c0ffee" * 6 + "c0de"
FILES = {
    "tokenizer.json": {},
    "onnx/model.onnx": "weights",
    "model.safetensors": "other weights",
    "modules.json": [{"type": "models.Transformer", "path": ""}, {"type": "models.Pooling", "path": "1_Pooling"}],
    "1_Pooling/config.json": {"pooling_mode_cls_token": True},
    "config_sentence_transformers.json": {"prompts": {"query": "ask: "}},
    "sentence_bert_config.json": {"max_seq_length": 48},
}
HANGS_UP = "hangs up"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        file = self.path.split("/resolve/")[-1].partition("/")[2]
        self.server.requests.append(file)
        fault = self.server.faults.get(file, self.server.faults.get("*"))
        if fault == HANGS_UP:
            return
        body = json.dumps(FILES.get(file)).encode()
        found = 200, {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(body).hexdigest()}
        status, headers = fault or (found if file in FILES else (404, self.server.headers_of_404))
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.faults, server.requests = {}, []
        server.headers_of_404 = {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": COMMIT}
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def settings_of(model):
    return model.revision, model.weights, model.pooling, model.query_prefix, model.tokens


@pytest.mark.parametrize("is_mirror", [False, True])
def test_a_model_that_was_chosen_once_is_chosen_alike_without_a_network(hub, is_mirror):
    if is_mirror:
        hub.headers_of_404 = {}
    model = choose_model("maker/model")
    assert settings_of(model) == (COMMIT, "onnx/model.onnx", "cls", "ask: ", 48)
    hub.faults["*"] = HANGS_UP
    assert choose_model("maker/model") == model


@pytest.mark.parametrize("file", [file for file in FILES if file != "model.safetensors"])
@pytest.mark.parametrize(
    ("fault", "reason"), [((429, {}), "HTTP 429"), ((503, {}), "HTTP 503"), (HANGS_UP, "cannot be reached")]
)
def test_a_fault_is_an_error_and_is_not_remembered(hub, file, fault, reason):
    hub.faults[file] = fault
    with pytest.raises(Error, match=reason) as raised:
        choose_model("maker/model")
    assert file in str(raised.value)
    hub.faults.clear()
    assert settings_of(choose_model("maker/model")) == (COMMIT, "onnx/model.onnx", "cls", "ask: ", 48)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ((401, {"X-Error-Code": "GatedRepo"}), "is gated.*HF_TOKEN"),
        ((403, {"X-Error-Code": "GatedRepo"}), "is gated.*HF_TOKEN"),
        ((401, {"X-Error-Code": "RepoNotFound"}), "neither a folder nor to be found"),
        ((403, {}), "refused"),
    ],
)
def test_a_refusal_is_called_by_its_name(hub, fault, reason):
    hub.faults["*"] = fault
    with pytest.raises(Error, match=reason):
        choose_model("maker/model")


@pytest.mark.parametrize("fault", [HANGS_UP, (429, {}), None])
def test_a_reranker_that_cannot_be_had_costs_one_request_and_no_output(hub, monkeypatch, capfd, caplog, fault):
    monkeypatch.setattr(reranker, "RERANKER", Files("maker/reranker", COMMIT))
    monkeypatch.setattr("time.sleep", lambda seconds: pytest.fail("it waits to try again"))
    hub.faults["*"] = fault
    if not fault:  # nothing listens
        hub.shutdown()
        hub.server_close()
    with pytest.raises(Error, match="maker/reranker") as raised:
        reranker.load_reranker()
    assert "\n" not in str(raised.value) and len(hub.requests) == (1 if fault else 0)
    assert capfd.readouterr() == ("", "") and not caplog.records


def test_a_broken_link_in_a_folder_is_no_missing_setting(tmp_path):
    (tmp_path / "model.onnx").write_bytes(b"weights")
    (tmp_path / "sentence_bert_config.json").symlink_to(tmp_path / "gone")
    with pytest.raises(Error, match=r"sentence_bert_config\.json .* cannot be read"):
        choose_model(str(tmp_path))
