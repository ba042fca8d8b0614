"""5,000 steps and 500 navigations in one session: how much do our own memory and the home folder grow?"""

import argparse
import sys
import tempfile
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).with_name("race")))

import fixtures
from contenders import PageWitness

STEPS_PER_PAGE = 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=500)
    pages, base = parser.parse_args().pages, fixtures.serve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        agent = PageWitness(Path(home))
        agent.start()
        python = psutil.Process(agent.client.process.pid)
        samples = []
        try:
            for page in range(1, pages + 1):
                agent.call("act", steps=[{"open": f"{base}/login?page={page}"}])
                fills = [{"fill": "Email", "value": f"u{page}-{n}@example.test"} for n in range(STEPS_PER_PAGE - 3)]
                agent.call("act", steps=[*fills, {"click": "Log in"}, {"expect": "Dashboard"}])
                agent.replies.clear()
                if page % (pages // 5) == 0:
                    disk = sum(path.stat().st_size for path in Path(home).rglob("*") if path.is_file())
                    samples.append((python.memory_info().rss, python.children()[0].memory_info().rss, disk))
                    ours, driver, disk = (size / 2**20 for size in samples[-1])
                    print(
                        f"{page * STEPS_PER_PAGE} steps: ours {ours:.1f} MB, driver {driver:.1f} MB, disk {disk:.1f} MB"
                    )
        finally:
            agent.close()
    ours, driver = (samples[-1][part] / samples[0][part] - 1 for part in (0, 1))
    print(f"After the first fifth, ours grew {ours:.1%} (target: under 10%) and Playwright's driver {driver:.1%}.")


if __name__ == "__main__":
    main()
