# docs/operation.md says what to put in .env.
name: tfportal

x-tfportal: &tfportal
  build: .
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    DATABASE_URL: postgresql://tfportal:${POSTGRES_PASSWORD:?set it in .env}@postgres/tfportal
    REDIS_URL: redis://redis/0
    TFPORTAL_URL: ${TFPORTAL_URL:-http://localhost:8000}
    TFPORTAL_SECRET_KEY: ${TFPORTAL_SECRET_KEY:?set it in .env}
    TFPORTAL_HASH_KEY: ${TFPORTAL_HASH_KEY:?set it in .env}
    TFPORTAL_LOG_FORMAT: ${TFPORTAL_LOG_FORMAT:-json}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *tfportal
    command: gunicorn tfportal.wsgi --bind=0.0.0.0:8000 --workers=2 --threads=4
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      start_period: 60s

  worker:
    <<: *tfportal
    command: celery -A tfportal worker --concurrency=2

  beat:
    <<: *tfportal
    command: celery -A tfportal beat

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tfportal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, tfportal]
      interval: 5s
      start_period: 30s

  # Messages only point at rows in PostgreSQL, so Redis keeps nothing on disk.
  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  postgres:
