# Opens PostgreSQL and Redis to workers on other hosts. See docs/server/install.md.
services:
  postgres:
    networks: [storage, default]
    ports: ["${PLAYPROOF_STORAGE_BIND:?the private address of this host}:${PLAYPROOF_POSTGRES_PORT:-5432}:5432"]
  redis:
    networks: [storage, default]
    ports: ["${PLAYPROOF_STORAGE_BIND}:${PLAYPROOF_REDIS_PORT:-6379}:6379"]
