import pytest

from pagewitness.host.wiring import let_people_in
from people import Person


@pytest.fixture(autouse=True)
def _entrance():
    let_people_in()


@pytest.fixture
async def person(engine):
    context = await engine.open_context({"viewport": {"width": 1200, "height": 760}}, isolated=True)
    page, errors = await context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield Person(page)
    await context.close()
    assert not errors
