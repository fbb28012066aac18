# Put POSTGRES_PASSWORD (letters and digits) and the bot's settings in .env, then: docker compose up -d --build
name: policybot

x-policybot: &policybot
  build:
    context: .
    dockerfile: deploy/Dockerfile
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgresql://policybot:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/policybot
    QDRANT_URL: http://qdrant:6333
    REDIS_URL: redis://redis:6379/0
    POLICYBOT_DATA_DIR: /data
    # A proxy that .env names cannot reach the stores, nor the health check's own port.
    NO_PROXY: &direct postgres,qdrant,redis,localhost,127.0.0.1,${NO_PROXY:-${no_proxy:-}}
    no_proxy: *direct
  # Its file locks let the containers on this host take over a dead one's jobs at once.
  volumes: [processes:/data]
  networks: [outside, stores]
  depends_on:
    postgres: {condition: service_healthy}
    qdrant: {condition: service_healthy}
    redis: {condition: service_healthy}
  init: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped
  stop_grace_period: 40s

x-often: &often
  interval: 10s
  timeout: 5s
  retries: 5
  start_period: 60s

x-ready: &ready
  <<: *often
  test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:3000/readyz')"]

services:
  bot:
    <<: *policybot
    # Socket Mode needs no port. For Slack over HTTP or for Teams, put a TLS proxy in front of this one.
    ports: ["127.0.0.1:3000:3000"]
    healthcheck: *ready

  worker:
    <<: *policybot
    command: [worker, --host, 0.0.0.0, --port, "3000"]
    healthcheck: *ready

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: policybot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    networks: [stores]
    healthcheck:
      <<: *often
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, policybot]
    restart: unless-stopped

  qdrant:
    image: qdrant/qdrant:v1.20.2
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: [qdrant:/qdrant/storage]
    networks: [stores]
    healthcheck:
      <<: *often
      # The image has no HTTP client.
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/6333"]
    restart: unless-stopped

  redis:
    image: redis:8
    # A cache: nothing is written to disk, so a purged answer is really gone.
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    networks: [stores]
    healthcheck:
      <<: *often
      test: [CMD, redis-cli, ping]
    restart: unless-stopped

networks:
  outside:
  stores:
    internal: true

volumes:
  processes:
  postgres:
  qdrant:
