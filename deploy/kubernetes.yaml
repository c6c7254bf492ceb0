# Two instances. They keep no state, so a Deployment is enough. See docs/deploying.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: icefold
data:
  icefold.yaml: |
    kafka:
      bootstrap.servers: ${KAFKA_SERVERS}
      group.id: icefold-shop
    catalog:
      type: rest
      uri: ${CATALOG_URI}
      credential: ${CATALOG_CREDENTIAL}
    http: ${STATUS_ADDRESS:-0.0.0.0:9464}
    tables:
      - topic-pattern: 'webshop\.public\.(.+)'
        table: shop.$1
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: icefold  # Give this an IAM role for the bucket, unless the catalog vends credentials.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: icefold
spec:
  replicas: 2
  selector:
    matchLabels: {app: icefold}
  template:
    metadata:
      labels: {app: icefold}
    spec:
      serviceAccountName: icefold
      terminationGracePeriodSeconds: 40
      containers:
        - name: icefold
          image: icefold:0.1.0  # Build it from the Dockerfile, and push it to your registry.
          env:
            - {name: KAFKA_SERVERS, value: "kafka:9092"}
            - {name: CATALOG_URI, value: "https://catalog.example.com"}
            - {name: AWS_REGION, value: us-east-1}
            - name: CATALOG_CREDENTIAL
              valueFrom:
                secretKeyRef: {name: icefold, key: catalog-credential}
          ports:
            - {name: http, containerPort: 9464}
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            initialDelaySeconds: 15
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
          resources:
            requests: {cpu: "1", memory: 3Gi, ephemeral-storage: 12Gi}
            limits: {memory: 3Gi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
          volumeMounts:
            - {name: config, mountPath: /etc/icefold}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: icefold}
        - name: scratch
          emptyDir: {}
