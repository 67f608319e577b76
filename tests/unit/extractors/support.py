from doctriage_shared.tasks.load import parse_task

TEXT = {"type": "string"}
NUMBER = {"type": "number"}


def task_of(properties, **schema):
    return parse_task({"type": "object", "properties": properties} | schema, "test")


def table_of(**columns):
    return {"type": "array", "items": {"type": "object", "properties": columns}}


def codes(answer):
    return [problem.code for problem in answer.problems]


class Ledger(dict):
    """A `Job.pay` that keeps each call by its key."""

    def __call__(self, key, call):
        if key not in self:
            self[key] = call()
        return self[key]
