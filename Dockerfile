FROM maven:3.9-eclipse-temurin-21 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 mvn --batch-mode --quiet --projects app --also-make -Dmaven.test.skip package

FROM eclipse-temurin:21-jre
COPY --from=build /source/app/target/dist /opt/icefold
ENV PATH=/opt/icefold/bin:$PATH ICEFOLD_CACHE=/opt/icefold/cache
# Makes the class archive now, since a container would not keep it.
RUN ICEFOLD_CDS=wait icefold --version && install -d -o 10001 /data
USER 10001
WORKDIR /data
EXPOSE 9464
ENTRYPOINT ["icefold"]
CMD ["run", "/etc/icefold/icefold.yaml"]
