import json
import logging

from bot.logs import JsonFormatter, request


def line(logger, message, error=None, **extra):
    record = logging.makeLogRecord({"name": logger, "msg": message, "levelname": "ERROR", **extra})
    record.exc_info = error and (type(error), error, error.__traceback__)
    return JsonFormatter().format(record)


def test_a_line_is_json_with_the_request_id():
    with request("job-7"):
        entry = json.loads(line("bot.server", "answered", seconds=0.2))
    assert (entry["message"], entry["request_id"], entry["seconds"]) == ("answered", "job-7", 0.2)
    assert "request_id" not in json.loads(line("bot.server", "idle"))


def test_libraries_and_exceptions_cannot_log_a_persons_text():
    assert "salary" not in line("slack_bolt.AsyncApp", "Unhandled request: what is my salary")
    failed = line("rag.engine", "failed", ValueError("what is my salary"))
    assert ("salary" in failed, json.loads(failed)["error"]) == (False, "ValueError")
