# Put SUMLAB_URL, SUMLAB_SECRET_KEY and POSTGRES_PASSWORD in .env. See docs/deployment.md.
name: sumlab

x-app: &app
  build: .
  image: sumlab
  init: true
  restart: unless-stopped
  environment:
    SUMLAB_URL: ${SUMLAB_URL:?the public address}
    SUMLAB_SECRET_KEY: ${SUMLAB_SECRET_KEY:?50 random characters or more}
    DATABASE_URL: postgresql://sumlab:${POSTGRES_PASSWORD:?letters and digits}@postgres:5432/sumlab
    REDIS_URL: redis://redis:6379/0
  env_file: [{ path: .env, required: false }]
  volumes: [data:/data, models:/models]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *app
  healthcheck: { test: [CMD, sumlab, health, worker], interval: 60s, timeout: 20s, start_period: 60s }

services:
  web:
    <<: *app
    command: [sumlab, web, --bind, "0.0.0.0:8000"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck: { test: [CMD, sumlab, health, web], interval: 30s, timeout: 20s, start_period: 60s }
  checks:
    <<: *worker
    command: [sumlab, worker, checks]
    deploy: { replicas: 2 }
  playground: { <<: *worker, command: [sumlab, worker, playground] }
  crowd: { <<: *worker, command: [sumlab, worker, crowd] }
  models: { <<: *worker, command: [sumlab, worker, models] }
  training: { <<: *worker, command: [sumlab, worker, training] }
  sweeper:
    <<: *app
    command: [sumlab, sweeper]
    healthcheck: { test: [CMD, sumlab, health, sweeper], interval: 60s, timeout: 20s, start_period: 60s }

  training-gpu: &gpu
    <<: *worker
    profiles: [gpu]
    command: [sumlab, worker, training]
    shm_size: 2gb
    deploy: { resources: { reservations: { devices: [{ driver: nvidia, count: all, capabilities: [gpu] }] } } }
  models-gpu: { <<: *gpu, command: [sumlab, worker, models] }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment: { POSTGRES_USER: sumlab, POSTGRES_PASSWORD: "${POSTGRES_PASSWORD}" }
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, sumlab], interval: 5s }
  redis:
    image: redis:7
    restart: unless-stopped
    # The database holds every job, so the broker needs to keep nothing.
    command: [redis-server, --save, ""]
    healthcheck: { test: [CMD, redis-cli, ping], interval: 5s }

volumes: { data: {}, models: {}, postgres: {} }
