# Set POSTGRES_PASSWORD in the environment or in .env, then: docker compose up --build
name: doctriage

x-doctriage: &doctriage
  build: .
  restart: unless-stopped
  init: true
  stop_grace_period: 20s
  environment:
    DOCTRIAGE_DATABASE_URL: postgresql://doctriage@postgres/doctriage
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    DOCTRIAGE_REDIS_URL: redis://redis:6379/0
    # These are passed on where they are set.
    DOCTRIAGE_CALLS_PER_MINUTE:
    DOCTRIAGE_CONCURRENCY:
    DOCTRIAGE_PRICES:
    DOCTRIAGE_RETENTION_DAYS:
    OPENAI_API_KEY:
    OPENAI_BASE_URL:
    GEMINI_API_KEY:
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, doctriage, health]
    interval: 30s
    timeout: 20s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: doctriage
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, doctriage]
      interval: 5s
      retries: 12

  # Redis holds only notices that work waits, so it needs no volume.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

  worker:
    <<: *doctriage
    command: [worker, --queue, label, --queue, route, --queue, extract]
    deploy: { replicas: 2 }

  trainer:
    <<: *doctriage
    command: [worker, --queue, train]

  web:
    <<: *doctriage
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]

volumes:
  database:
