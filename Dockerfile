FROM python:3.13-slim AS build
WORKDIR /src
RUN python -m venv /opt/tfportal
COPY requirements.txt .
RUN /opt/tfportal/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/tfportal/bin/pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home tfportal && install -d -o tfportal -m 700 /data
COPY --from=build /opt/tfportal /opt/tfportal
ENV PATH=/opt/tfportal/bin:$PATH TFPORTAL_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
VOLUME /data
EXPOSE 8000
CMD ["tfportal", "serve", "--host", "0.0.0.0"]
