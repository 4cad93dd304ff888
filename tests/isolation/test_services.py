import psycopg
import redis


def test_the_suite_has_an_empty_redis(redis_url):
    with redis.from_url(redis_url) as client:
        assert client.dbsize() == 0


def test_the_suite_has_an_empty_postgresql(postgres_url):
    with psycopg.connect(postgres_url) as connection:
        tables = "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"
        assert connection.execute(tables).fetchone() == (0,)
