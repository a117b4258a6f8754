# The two images of the profile `debezium` in docker-compose.yml.

FROM maven:3-eclipse-temurin-17 AS jars
COPY pom.xml .
RUN mvn --quiet --batch-mode dependency:copy-dependencies -DoutputDirectory=/debezium \
    && rm -f /debezium/kafka-clients-* /debezium/connect-* /debezium/slf4j-*

# It has Confluent's Avro converter.
FROM confluentinc/cp-kafka-connect:8.1.0 AS connect
COPY --from=jars /debezium /usr/share/java/debezium

FROM python:3.13-slim-bookworm AS story
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libssl3 postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir 'confluent-kafka[avro,schemaregistry]==2.16.2'
COPY --from=compound /usr/local/bin/compound /usr/local/bin/
COPY story.py .
USER nobody
CMD ["python", "-u", "story.py"]
