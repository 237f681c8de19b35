# The several-machine set-up on one host. docs/operations.md says how to fill in .env and start it.
name: dawbot

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]

x-checks: &checks
  interval: 10s
  timeout: 5s
  retries: 6
  start_period: 120s

# Programs differ in which spelling they read. The other containers are never reached through the proxy.
x-proxy: &proxy
  HTTP_PROXY: &http ${HTTP_PROXY:-${http_proxy:-}}
  HTTPS_PROXY: &https ${HTTPS_PROXY:-${https_proxy:-}}
  NO_PROXY: &direct localhost,127.0.0.1,storage,rasa,${NO_PROXY:-${no_proxy:-}}
  http_proxy: *http
  https_proxy: *https
  no_proxy: *direct

x-store: &store
  DAWBOT_DATABASE_URL: postgresql://dawbot:${POSTGRES_PASSWORD:?set it in .env}@postgres/dawbot
  DAWBOT_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis/0
  DAWBOT_STORAGE_URL: s3://dawbot
  AWS_ENDPOINT_URL_S3: http://storage:8333
  AWS_ACCESS_KEY_ID: dawbot
  AWS_SECRET_ACCESS_KEY: ${STORAGE_PASSWORD:?set it in .env}
  DAWBOT_RASA_TOKEN: ${RASA_TOKEN:?set it in .env}
  DAWBOT_HEALTH_PORT: "8081"
  # The rest come from .env, if they are there.
  DAWBOT_RASA_URL:
  DAWBOT_WORKERS:
  DAWBOT_JOB_SECONDS:
  DAWBOT_JOB_MEGABYTES:
  DAWBOT_SILENCE_SECONDS:
  DAWBOT_RETENTION_DAYS:
  DAWBOT_CHANNELS:
  DAWBOT_WATTS_A_CORE:
  DAWBOT_PAGES_REPOSITORY:
  DAWBOT_PAGES_BRANCH:
  DAWBOT_LLM_URL:
  DAWBOT_LLM_MODEL:
  DAWBOT_LLM_KEY:
  DAWBOT_LLM_SECONDS:
  DAWBOT_LLM_SEES:
  DAWBOT_LLM_TRANSLATE:
  DAWBOT_LLM_TRANSLATE_SECONDS:
  <<: *proxy

x-dawbot: &dawbot
  <<: *service
  build: {context: ., args: *proxy}
  init: true
  cap_drop: [ALL]
  # Longer than DAWBOT_DRAIN_SECONDS.
  stop_grace_period: 40s
  networks: [default, backend]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
    storage: {condition: service_healthy}
  healthcheck:
    <<: *checks
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8081/health')"]

services:
  slack:
    <<: *dawbot
    profiles: [slack]
    command: [slack]
    environment:
      <<: *store
      SLACK_BOT_TOKEN:
      SLACK_APP_TOKEN:
      SLACK_API_URL:

  discord:
    <<: *dawbot
    profiles: [discord]
    command: [discord]
    environment:
      <<: *store
      DISCORD_TOKEN:

  api:
    <<: *dawbot
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    environment:
      <<: *store
      DAWBOT_API_TOKEN: ${DAWBOT_API_TOKEN:?set it in .env}

  worker:
    <<: *dawbot
    command: [worker]
    environment: *store

  rasa:
    <<: *service
    # Its TensorFlow has no build for Arm, and the built-in classifier does the same job.
    profiles: [rasa]
    platform: linux/amd64
    build: {context: ., target: rasa, args: *proxy}
    cap_drop: [ALL]
    networks: [backend]
    environment:
      DAWBOT_RASA_TOKEN: ${RASA_TOKEN:?set it in .env}
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5005/')"]

  postgres:
    <<: *service
    image: postgres:18
    networks: [backend]
    volumes: ["database:/var/lib/postgresql"]
    environment:
      POSTGRES_USER: dawbot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    healthcheck:
      <<: *checks
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, dawbot]

  redis:
    <<: *service
    image: redis:8
    networks: [backend]
    # It holds nothing that the database cannot replace, so it keeps nothing on disk.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  storage:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    networks: [backend]
    volumes: ["files:/data"]
    # Only the S3 port asks for a key, so the others listen on the container's own loopback.
    command: [server, -ip=127.0.0.1, -ip.bind=127.0.0.1, -master.telemetry=false, -s3, -s3.ip.bind=0.0.0.0, -s3.port.iceberg=0]
    environment:
      AWS_ACCESS_KEY_ID: dawbot
      AWS_SECRET_ACCESS_KEY: ${STORAGE_PASSWORD:?set it in .env}
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

networks:
  backend: {internal: true}

volumes:
  database:
  files:
