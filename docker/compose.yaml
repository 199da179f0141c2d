# The whole stack on one machine. Run make-env.sh once, then `docker compose up --build`.
name: palmforge

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  networks: [backend]

x-settings: &settings
  PALMFORGE_DATABASE_URL: postgresql://palmforge:${POSTGRES_PASSWORD:?run docker/make-env.sh}@postgresql:5432/palmforge
  PALMFORGE_BROKER_URL: redis://:${REDIS_PASSWORD:?run docker/make-env.sh}@redis:6379/0
  PALMFORGE_S3_ENDPOINT: http://s3:9000
  PALMFORGE_S3_ACCESS_KEY: palmforge
  PALMFORGE_S3_SECRET_KEY: ${S3_SECRET_KEY:?run docker/make-env.sh}

x-build: &build
  context: ..
  dockerfile: docker/Dockerfile

x-worker: &worker
  <<: *hardened
  environment: *settings
  volumes: [/data]  # Scratch space, one for each container.
  stop_grace_period: 2m  # Time to store a checkpoint.
  depends_on:
    postgresql: {condition: service_healthy}
    redis: {condition: service_started}
    s3: {condition: service_started}
  healthcheck:
    test: [CMD-SHELL, "find /data/heartbeat -mmin -1 | grep -q ."]
    start_period: 1m

services:
  gateway:
    <<: *worker
    build: {<<: *build, target: gateway}
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *settings
      PALMFORGE_API_KEYS: ${PALMFORGE_API_KEYS:?run docker/make-env.sh}
      PALMFORGE_PUBLIC_URL: ${PALMFORGE_PUBLIC_URL:-}
    networks: [backend, frontend]
    ports: ["127.0.0.1:${GATEWAY_PORT:-8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      start_period: 1m

  synthesis:
    <<: *worker
    build: {<<: *build, target: synthesis}
    command: [worker, synthesis]

  training:
    <<: *worker
    build: {<<: *build, target: training}
    command: [worker, training]
    shm_size: 2gb

  utility:
    <<: *worker
    build: {<<: *build, target: gateway}
    command: [worker, utility]

  postgresql:
    <<: *hardened
    image: ${POSTGRES_IMAGE:-docker.io/library/postgres:18}
    user: postgres
    environment:
      POSTGRES_USER: palmforge
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      PGDATA: /var/lib/postgresql/ledger
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    volumes: ["ledger:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, palmforge]
      interval: 5s
      start_period: 1m

  # Its messages are only hints, so it stores nothing.
  redis:
    <<: *hardened
    image: ${REDIS_IMAGE:-docker.io/library/redis:8}
    user: redis
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"]

  # MinIO's own images are withdrawn; Silo is its maintained fork. Docker gives a new volume to root, so it
  # runs as root, with no capabilities.
  s3:
    <<: *hardened
    image: ${S3_IMAGE:-docker.io/pgsty/silo:RELEASE.2026-11-12T00-00-00Z}
    command: [server, /data]
    environment:
      HOME: /tmp
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
      MINIO_ROOT_USER: palmforge
      MINIO_ROOT_PASSWORD: ${S3_SECRET_KEY}
    volumes: ["files:/data"]

networks:
  frontend:
  backend:
    internal: true

volumes:
  ledger:
  files:
