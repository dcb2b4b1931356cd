# `sam build` runs this. Its own Python builder ships no bytecode, and a layer is read-only,
# so every cold start would compile boto3 again. The platform flags fetch Lambda's wheels on any host.
# olefile ships one Python 2 file, which nothing imports and which cannot be compiled.
build-SharedLayer:
	python3.13 -m pip install --quiet --disable-pip-version-check --no-compile --no-deps --only-binary=:all: \
		--platform manylinux2014_x86_64 --platform manylinux_2_28_x86_64 --platform manylinux_2_34_x86_64 \
		--requirement requirements.txt --target "$(ARTIFACTS_DIR)/python"
	cp -R subsentry "$(ARTIFACTS_DIR)/python/"
	python3.13 -m pip install --quiet --disable-pip-version-check --target "$(ARTIFACTS_DIR)/babel" babel==2.19.0
	PYTHONPATH="$(ARTIFACTS_DIR)/babel" python3.13 -m babel.messages.frontend --quiet compile \
		--domain subsentry --directory "$(ARTIFACTS_DIR)/python/subsentry/i18n/locales"
	rm -rf "$(ARTIFACTS_DIR)/babel" "$(ARTIFACTS_DIR)/python/bin" "$(ARTIFACTS_DIR)/python/subsentry/cli"
	python3.13 -m compileall -q -f -j 0 --invalidation-mode unchecked-hash -x 'olefile2\.py' \
		-s "$(ARTIFACTS_DIR)" -p /opt "$(ARTIFACTS_DIR)/python"
