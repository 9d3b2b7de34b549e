# medkg on one machine, with OpenSearch and Neo4j and without Spark or Airflow; see docs/deployment.md.
name: medkg

x-medkg: &medkg
  read_only: true
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [default, search]

x-snapshot: &snapshot
  MEDKG__SNAPSHOT__BACKEND: opensearch
  MEDKG__SNAPSHOT__URL: http://opensearch:9200

services:
  med:
    <<: *medkg
    profiles: [commands] # run by name, and not by `up`
    build: {context: .., dockerfile: images/Dockerfile, target: jobs}
    environment:
      <<: *snapshot
      MEDKG__GRAPH__URI: bolt://neo4j:7687
      MEDKG__GRAPH__PASSWORD: ${NEO4J_PASSWORD:?put NEO4J_PASSWORD into images/.env}
    volumes: ["home:/data", "/tmp", "${INPUT:-../examples}:/input:ro"]
    depends_on:
      opensearch: {condition: service_healthy}
      neo4j: {condition: service_healthy}

  api:
    <<: *medkg
    build: {context: .., dockerfile: images/Dockerfile, target: api}
    restart: unless-stopped
    stop_grace_period: 30s
    environment: *snapshot
    env_file: [{path: api.env, required: false}] # its keys; without one it refuses to start
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["home:/data", "/tmp"]
    depends_on:
      opensearch: {condition: service_healthy}

  opensearch:
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      OPENSEARCH_JAVA_OPTS: -Xms2g -Xmx2g
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true" # it has no port, and only the two services above share its network
    networks: [search]
    volumes: ["opensearch:/usr/share/opensearch/data"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://localhost:9200/_cluster/health?wait_for_status=yellow"]
      interval: 10s
      start_period: 3m

  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD}
      NEO4J_dbms_usage__report_enabled: "false"
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    volumes: ["neo4j:/data"]
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/localhost/7687"]
      interval: 10s
      start_period: 3m

networks:
  search: {internal: true}

volumes:
  home:
  opensearch:
  neo4j:
