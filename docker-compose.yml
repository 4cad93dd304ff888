# A team install: `docker compose up`, then open the link that `web` prints.
# Settings go in `.env` beside this file. See docs/server/install.md and docs/reference/settings.md.
name: playproof

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges]
  logging:
    driver: json-file
    options: {max-size: 20m, max-file: "5"}

x-environment: &environment
  PLAYPROOF_HOME: /data
  PLAYPROOF_PUBLIC_URL: ${PLAYPROOF_PUBLIC_URL:-http://localhost:${PLAYPROOF_PORT:-7529}}
  PLAYPROOF_LOG_FORMAT: ${PLAYPROOF_LOG_FORMAT:-json}
  PLAYPROOF_HTTP_HOSTS: ${PLAYPROOF_HTTP_HOSTS:-host.docker.internal}
  PLAYPROOF_HEARTBEAT_FILE: /tmp/heartbeat
  # All of `.env` is passed on. These may also come from the shell.
  PLAYPROOF_MODEL:
  PLAYPROOF_MODEL_URL:
  PLAYPROOF_MODEL_KEY:

x-playproof: &playproof
  <<: *service
  image: ${PLAYPROOF_IMAGE:-playproof:local}
  pull_policy: never
  init: true
  env_file: [{path: .env, required: false}]
  environment: *environment
  extra_hosts: [host.docker.internal:host-gateway]
  networks: [default, storage]

x-worker: &worker
  <<: *playproof
  depends_on:
    web: {condition: service_healthy} # It has brought the database up to date.
  healthcheck:
    test: [CMD-SHELL, "find /tmp/heartbeat -newermt '-30 seconds' | grep -q ."]
    interval: 5s
    start_period: 2m

services:
  setup:
    image: ${PLAYPROOF_IMAGE:-playproof:local}
    build:
      context: .
      args:
        PYTHON_IMAGE: ${PLAYPROOF_PYTHON_IMAGE:-python:3.13-slim}
        PIP_INDEX_URL:
    pull_policy: never
    user: root
    entrypoint: [prepare-volumes]
    network_mode: none
    volumes:
      - passwords:/passwords
      - &data ${PLAYPROOF_DATA_VOLUME:-data}:/data
      - &keys ${PLAYPROOF_KEYS_VOLUME:-keys}:/data/keys

  web:
    <<: *playproof
    command: [serve, --host, 0.0.0.0, --port, "7529"]
    ports: ["${PLAYPROOF_BIND:-127.0.0.1}:${PLAYPROOF_PORT:-7529}:7529"]
    cap_drop: [ALL]
    volumes: [*data, *keys, "passwords:/passwords:ro", "cache:/cache"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test:
        - CMD
        - bash
        - -c
        - >-
          exec 3<>/dev/tcp/127.0.0.1/7529 &&
          printf 'GET /healthz HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3 &&
          head -n 1 <&3 | grep -q ' 200 '
      interval: 3s
      timeout: 10s
      start_period: 10m

  agent:
    <<: *worker
    command: [worker, agent, --concurrency, "${PLAYPROOF_AGENT_JOBS:-20}"]
    scale: ${PLAYPROOF_AGENT_WORKERS:-1}
    cap_drop: [ALL]
    volumes: [*data, *keys, "passwords:/passwords:ro", "cache:/cache"]

  verify:
    <<: *worker
    command: [worker, verify, --concurrency, "${PLAYPROOF_VERIFY_JOBS:-3}"]
    scale: ${PLAYPROOF_VERIFY_WORKERS:-1}
    user: root # Given up at once: see deploy/playproof.
    volumes:
      - *data
      - *keys
      - passwords:/passwords:ro
      - cache:/cache
      - ${PLAYPROOF_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock

  postgres:
    <<: *service
    image: ${PLAYPROOF_POSTGRES_IMAGE:-postgres:17}
    # Each of Playproof's processes may open 32.
    command: [postgres, -c, "max_connections=${PLAYPROOF_POSTGRES_CONNECTIONS:-400}"]
    environment:
      POSTGRES_USER: playproof
      POSTGRES_PASSWORD_FILE: /passwords/postgres
    shm_size: 256m
    networks: [storage]
    volumes:
      - ${PLAYPROOF_POSTGRES_VOLUME:-postgres}:/var/lib/postgresql/data
      - passwords:/passwords:ro
    depends_on: &after-setup
      setup: {condition: service_completed_successfully}
    healthcheck:
      # Over TCP, which is closed while the image still sets the database up.
      test: [CMD, pg_isready, --quiet, --host, 127.0.0.1, --username, playproof]
      interval: 3s
      start_period: 5m

  redis:
    <<: *service
    image: ${PLAYPROOF_REDIS_IMAGE:-redis:8}
    # It carries only wake-ups and streamed pictures, so it keeps nothing.
    command: [redis-server, /passwords/redis.conf, --save, ""]
    networks: [storage]
    tmpfs: [/data]
    volumes: ["passwords:/passwords:ro"]
    depends_on: *after-setup
    healthcheck:
      test: [CMD-SHELL, "REDISCLI_AUTH=$$(cat /passwords/redis) redis-cli ping | grep -q PONG"]
      interval: 3s
      start_period: 1m

networks:
  storage: {internal: true}

volumes:
  data: # Each project's git repository.
  keys: # Apart from the data, the database and their backups.
  passwords:
  postgres:
  cache: # Dependencies and indexes. Toolchains are images of the Docker engine.
