import multiprocessing

from kombu import Connection

from modelsvc.transport import Transport
from tests.lab import PATIENCE

MESSAGES = 300


def connect(folder):
    options = {name: str(folder) for name in ("data_folder_in", "data_folder_out", "control_folder")}
    return Connection(transport=Transport, transport_options=options | {"polling_interval": 0})


def send(folder):
    with connect(folder) as connection:
        queue = connection.SimpleQueue("jobs")
        for number in range(MESSAGES):
            queue.put([number, "x" * 100_000])


def test_a_polling_reader_never_sees_half_a_message(tmp_path):
    with connect(tmp_path) as connection:
        queue = connection.SimpleQueue("jobs", no_ack=True)
        sender = multiprocessing.get_context("fork").Process(target=send, args=[tmp_path])
        sender.start()
        received = [queue.get(timeout=PATIENCE).payload[0] for _ in range(MESSAGES)]
        sender.join()
    assert sorted(received) == list(range(MESSAGES))
