"""How long a book takes from its upload until queries find it, beside the time of only embedding its passages.

The book is made up, at 2,000 characters a page. It is also posted at a tenth of its length, to show that time and
memory grow no faster than the file. Memory is the peak above the idle service's, its reader process included.
"""

import argparse
import textwrap
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx
import psutil

from bench.facts import made_up_facts
from bench.report import print_table
from bench.service import KEY, Service, serve
from bench.systems.base import family
from recalld.formats.documents import read_document
from recalld.inference.embedding import DEFAULT_MODEL, load_embedder
from tests.sample_files import pdf_file

SENTENCES_A_PARAGRAPH = 11
PARAGRAPHS_A_PAGE = 4
PAGES_A_CHAPTER = 20


def book(pages: int, format: str) -> bytes:
    sentences = made_up_facts(pages * PARAGRAPHS_A_PAGE * SENTENCES_A_PARAGRAPH)
    paragraphs = grouped(sentences, SENTENCES_A_PARAGRAPH, " ")
    if format == "pdf":
        return pdf_file(grouped([textwrap.fill(each, 80) for each in paragraphs], PARAGRAPHS_A_PAGE, "\n"))
    chapters = grouped(paragraphs, PARAGRAPHS_A_PAGE * PAGES_A_CHAPTER, "\n\n")
    return "".join(f"# Chapter {number}\n\n{text}\n\n" for number, text in enumerate(chapters, 1)).encode()


def grouped(parts: list[str], size: int, separator: str) -> list[str]:
    return [separator.join(parts[start : start + size]) for start in range(0, len(parts), size)]


def megabytes(service: Service) -> float:
    with suppress(psutil.NoSuchProcess):
        return sum(process.memory_info().rss for process in family(service.process.pid)) / 1e6
    return 0


@contextmanager
def sampled_memory(service: Service) -> Iterator[list[float]]:
    samples, done = [megabytes(service)], threading.Event()

    def sample() -> None:
        while not done.wait(0.1):
            samples.append(megabytes(service))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


def seconds_to_store(service: Service, content: bytes, format: str) -> float:
    started = time.perf_counter()
    with httpx.Client(
        base_url=service.url, headers={"Authorization": f"Bearer {KEY}"}, trust_env=False, timeout=600
    ) as http:
        fields = {"space_id": "library", "format": format}
        document = http.post("/v1/documents", data=fields, files={"file": ("book", content)}).raise_for_status().json()
    while document["status"] == "processing":
        time.sleep(0.1)
        document = service.client.get(f"/v1/documents/{document['id']}")
    if document["error"]:
        raise SystemExit(document["error"])
    return time.perf_counter() - started


def seconds_to_embed(content: bytes, format: str) -> float:
    texts = [passage.text for passage in read_document(content, format).passages]
    embedder = load_embedder(DEFAULT_MODEL)
    embedder.embed(texts[:2])
    started = time.perf_counter()
    embedder.embed(texts)
    return time.perf_counter() - started


def measure(pages: int, format: str) -> dict[str, object]:
    content = book(pages, format)
    embedding = seconds_to_embed(content, format)
    with serve() as service:
        service.client.post("/v1/documents", {"space_id": "warm-up", "name": "note", "text": "Hello."})
        with sampled_memory(service) as memory:
            storing = seconds_to_store(service, content, format)
    times = {"stored in, s": storing, "embedding alone, s": embedding, "ratio": storing / embedding}
    return {"format": format, "pages": pages, **times, "extra MB": max(memory) - memory[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=500)
    parser.add_argument("--formats", nargs="+", choices=["markdown", "pdf"], default=["pdf"])
    arguments = parser.parse_args()
    sizes = (max(arguments.pages // 10, 1), arguments.pages)
    print_table(
        "EventWrite a book", [measure(pages, format) for format in arguments.formats for pages in sizes], digits=2
    )


if __name__ == "__main__":
    main()
