# GEMMWATCH_ADMIN_TOKEN=... docker compose -f deploy/docker/compose.yaml up -d
# For an agent on this machine's CPU, also set GEMMWATCH_AGENT_TOKEN and give --profile agent.
x-confined: &confined
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  server:
    <<: *confined
    image: gemmwatch-server
    build: { context: ../.., dockerfile: deploy/docker/Dockerfile, target: server }
    environment:
      GEMMWATCH_ADMIN_TOKEN: ${GEMMWATCH_ADMIN_TOKEN:?set it to a long random string}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["results:/var/lib/gemmwatch"]
    shm_size: 256m
    stop_grace_period: 2m
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/healthz"]
      start_period: 30s

  agent:
    <<: *confined
    profiles: [agent]
    image: gemmwatch-runner
    build: { context: ../.., dockerfile: deploy/docker/Dockerfile, target: runner }
    hostname: ${GEMMWATCH_NODE:-compose}
    environment:
      GEMMWATCH_URL: http://server:8080
      GEMMWATCH_TOKEN: ${GEMMWATCH_AGENT_TOKEN:-}
    volumes: ["agent:/var/lib/gemmwatch"]
    shm_size: 1g

volumes:
  results:
  agent:
