from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.team.crowd import ADMINISTRATORS_PAGES, PAGES, fill

MAX_QUERIES = 30


def test_no_page_asks_more_of_the_database_as_it_fills(browser, maintainer, administrator):
    def counts(task):
        found = {}
        for user, pages in ((maintainer, PAGES), (administrator, ADMINISTRATORS_PAGES)):
            client = browser(user)
            for page in pages:
                with CaptureQueriesContext(connection) as queries:
                    response = client.get(page.format(project=task.project_id, task=task.id))
                assert response.status_code == 200, page
                found[page] = len(queries)
        return found

    few, many = counts(fill(maintainer, 1, 20, 3)), counts(fill(maintainer, 8, 60, 40))
    assert few == many
    assert max(many.values()) <= MAX_QUERIES, many
