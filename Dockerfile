ARG PYTHON_IMAGE=python:3.11-slim

# A stage of its own, so that the dependencies' layer outlives any other change to pyproject.toml.
FROM ${PYTHON_IMAGE} AS requirements
COPY pyproject.toml /
RUN python -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' \
    </pyproject.toml >/requirements.txt

FROM ${PYTHON_IMAGE} AS build
WORKDIR /src
COPY --from=requirements /requirements.txt ./
COPY constraints.txt ./
# The environment gets no pip of its own, and its bytecode is compiled now: the root file system is read-only.
# kubernetes.aio is a second copy of that client, which nothing here imports.
RUN python -m venv --without-pip /opt/sluiceway \
    && pip --python /opt/sluiceway/bin/python install --no-cache-dir --constraint constraints.txt -r requirements.txt \
    && rm -r /opt/sluiceway/lib/python*/site-packages/kubernetes/aio
COPY pyproject.toml LICENSE README.md ./
COPY examples examples
COPY operator operator
RUN pip --python /opt/sluiceway/bin/python install --no-cache-dir --no-deps .

FROM ${PYTHON_IMAGE}
LABEL org.opencontainers.image.title="Sluiceway" org.opencontainers.image.licenses="Apache-2.0"
# The official images have no bytecode for the standard library, so each start would compile it anew.
RUN python -c 'import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path("stdlib"), quiet=1)'
COPY --from=build /opt/sluiceway /opt/sluiceway
# Kopf asks for the user's name, and fails for an id that /etc/passwd does not have.
ENV PATH=/opt/sluiceway/bin:$PATH PYTHONUNBUFFERED=1 USER=sluiceway
USER 65532:65532
EXPOSE 8081 8443 9443
ENTRYPOINT ["sluiceway"]
CMD ["run"]
