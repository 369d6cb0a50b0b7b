"""Everyday fixes: name -> (steps, words that the fix must hold, scope; "" where either scope would do)."""

# A case a line reads better than a tree of arguments.
# ruff: noqa: E501
# fmt: off

from borg.capture.events import Edit
from borg.tests.capture.scripts import edit, fails, passes


def traceback(last, code="main()", file="/srv/shop/app.py"):
    return f'Traceback (most recent call last):\n  File "{file}", line 3, in <module>\n    {code}\n{last}'


def cured(command, error, *changes, output="", status=1):
    """A string among the changes is a command that passed, and ... is the same failure again."""
    failure = fails(command, error, status)
    steps = [passes(step) if isinstance(step, str) else failure if step is ... else step for step in changes]
    return [failure, *steps, passes(command, output)]


def corrected(command, error, better, output="", status=1):
    return [fails(command, error, status), passes(better, output)]


def pytest_log(error, where="shop/cart.py:9: in total", code="return total(rows)"):
    return f"=== FAILURES ===\n___ test_total ___\n{where}\n    {code}\nE   {error}\n=== 1 failed, 4 passed in 0.31s ==="


GREEN = "=== 5 passed in 0.28s ==="
NO_YAML = traceback("ModuleNotFoundError: No module named 'yaml'", "import yaml")
URL_QUOTE = traceback(
    "ImportError: cannot import name 'url_quote' from 'werkzeug.urls' (/srv/shop/.venv/lib/werkzeug/urls.py)"
)
MAPPING = traceback(
    "ImportError: cannot import name 'Mapping' from 'collections' (/usr/lib/python3.11/collections/__init__.py)",
    "from collections import Mapping",
)
OPENSSL = "Error: error:0308010C:digital envelope routines::unsupported\n    at new Hash (node:internal/crypto/hash:69:19)"
NO_EXPRESS = "node:internal/modules/cjs/loader:1080\n  throw err;\n  ^\n\nError: Cannot find module 'express'\nRequire stack:\n- /srv/shop/index.js"
GO_SUM = "main.go:6:2: missing go.sum entry for module providing package github.com/google/uuid (imported by shop); to add:\n\tgo get shop"
GO_OK = "ok  \tshop/store\t0.012s"
GO_CGO = "--- FAIL: TestOpen (0.00s)\n    db_test.go:14: Binary was compiled with 'CGO_ENABLED=0', go-sqlite3 requires cgo to work. This is a stub\nFAIL\nFAIL\tshop/store\t0.004s"
FINISHED = "    Finished `dev` profile [unoptimized + debuginfo] target(s) in 4.1s"
SQRT = "/usr/bin/ld: /tmp/ccX.o: in function `main':\nmain.c:(.text+0x1f): undefined reference to `sqrt'\ncollect2: error: ld returned 1 exit status"
NO_DAEMON = "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?"
MANAGED = "error: externally-managed-environment\n\n× This environment is externally managed"
RED = pytest_log("assert 90 == 100", "tests/test_cart.py:4: in test_total")

FIXES = {
    "pip install": (cured("python app.py", NO_YAML, "pip install pyyaml"), "pip install pyyaml", "global"),
    "a failed install first": (
        cured("python app.py", NO_YAML, fails("pip install yaml", "ERROR: No matching distribution found for yaml"), "python -m pip install -q pyyaml 2>&1 | tail -1"),
        "pyyaml", "global"),
    "many dead ends": (
        cured("flask run", URL_QUOTE, "pip install -U flask-login", ..., "pip cache purge", ..., "pip install --force-reinstall flask==2.2.2", ..., "find . -name __pycache__ -exec rm -rf {} +", ..., "pip install 'werkzeug<3'"),
        "werkzeug<3", "global"),
    "looking around first": (
        cured("python app.py", NO_YAML, "cat requirements.txt", "pip list | grep -i yaml", "which python", "python --version", "pip show pyyaml", "python -c 'import sys; print(sys.path)'", "git log --oneline -3", "uv add pyyaml"),
        "Run `uv add pyyaml`.", "global"),
    "pin in requirements": (
        cured("python app.py", URL_QUOTE, edit("/srv/shop/requirements.txt", "flask==2.2.2", "flask==2.2.2\nwerkzeug<3"), "pip install -r requirements.txt"),
        "werkzeug<3", "global"),
    "pin by echo": (cured("python app.py", URL_QUOTE, "echo 'werkzeug<3' >> requirements.txt && pip install -r requirements.txt"), "werkzeug<3", "global"),
    "moved import": (
        cured("python app.py", MAPPING, edit("/srv/shop/app.py", "from collections import Mapping", "from collections.abc import Mapping")),
        "collections.abc", "project"),
    "moved import by sed": (cured("python app.py", MAPPING, "sed -i 's/from collections import Mapping/from collections.abc import Mapping/' app.py"), "collections.abc", "project"),
    "removed numpy name": (
        cured("pytest -q", pytest_log("AttributeError: module 'numpy' has no attribute 'float'.", code="x = np.float(v)"), edit("/srv/shop/shop/cart.py", "    x = np.float(v)", "    x = float(v)"), output=GREEN),
        "float(v)", "project"),
    "removed method": (
        cured("python etl.py", traceback("AttributeError: 'DataFrame' object has no attribute 'append'. Did you mean: '_append'?", "df = df.append(row)", "/srv/shop/etl.py"), edit("/srv/shop/etl.py", "df = df.append(row)", "df = pd.concat([df, row])")),
        "pd.concat", "project"),
    "new required argument": (
        cured("python app.py", traceback("TypeError: load() missing 1 required positional argument: 'Loader'", "yaml.load(f)"), edit("/srv/shop/app.py", "cfg = yaml.load(f)", "cfg = yaml.safe_load(f)")),
        "safe_load", ""),
    "removed API in a test": (
        cured("pytest", pytest_log("AttributeError: 'CartTest' object has no attribute 'assertEquals'", "tests/test_cart.py:9: in test_total", "self.assertEquals(a, 3)"), edit("/srv/shop/tests/test_cart.py", "self.assertEquals(a, 3)", "self.assertEqual(a, 3)"), output=GREEN),
        "assertEqual(", ""),
    "own bug": (cured("pytest", pytest_log("KeyError: 'sku_id'"), edit("/srv/shop/shop/cart.py", "row['sku_id']", "row['sku']"), output=GREEN), "row['sku']", "project"),
    "own module": (
        cured("python app.py", traceback("ImportError: cannot import name 'total' from 'shop.cart' (/srv/shop/shop/cart.py)"), edit("/srv/shop/app.py", "from shop.cart import total", "from shop.sums import total")),
        "shop.sums", "project"),
    "export": (cured("python app.py", traceback("KeyError: 'SHOP_REGION'"), "export SHOP_REGION=eu"), "SHOP_REGION=eu", "project"),
    "pytest config": (
        cured("pytest", "ERROR collecting tests/test_a.py\nE   ModuleNotFoundError: No module named 'shop'\n=== 1 error in 0.1s ===", edit("/srv/shop/pyproject.toml", "[tool.pytest.ini_options]", '[tool.pytest.ini_options]\npythonpath = ["src"]'), output=GREEN),
        "pythonpath", "project"),
    "new pytest.ini": (
        cured("pytest", "async def functions are not natively supported.\nFAILED tests/test_a.py::test_get - Failed: async def functions are not natively supported.\n=== 1 failed in 0.1s ===", "pip install pytest-asyncio", edit("/srv/shop/pytest.ini", "", "[pytest]\nasyncio_mode = auto"), output=GREEN),
        "asyncio_mode", ""),
    "install during new work": (
        [edit("/srv/shop/tests/test_new.py", "", "import yaml\ndef test_new(): ..."), *cured("pytest", "E   ModuleNotFoundError: No module named 'freezegun'\n=== 1 error in 0.1s ===", "pip install freezegun", output=GREEN)],
        "freezegun", "global"),
    "migrate": (cured("python manage.py loaddata shop", traceback("django.db.utils.OperationalError: no such table: shop_order"), "python manage.py migrate"), "manage.py migrate", ""),
    "python3": (corrected("python app.py", "/bin/bash: line 1: python: command not found", "python3 app.py", status=127), "python3", "project"),
    "venv": ([fails("pip install requests", MANAGED), passes("python3 -m venv .venv && .venv/bin/pip install requests", "Successfully installed requests-2.32.0")], "venv", "project"),
    "venv in steps": ([fails("pip install requests", MANAGED), passes("python3 -m venv .venv"), passes("source .venv/bin/activate && pip install requests", "Successfully installed requests-2.32.0")], "venv", "project"),
    "another package": (corrected("pip install psycopg2", "Error: pg_config executable not found.\nerror: metadata-generation-failed", "pip install psycopg2-binary", "Successfully installed psycopg2-binary-2.9.9"), "psycopg2-binary", "project"),
    "system headers": (cured("pip install psycopg2", "Error: pg_config executable not found.", "sudo apt-get update && sudo apt-get install -y libpq-dev gcc"), "libpq-dev", "project"),
    "another version": (corrected("pip install pyyaml==5.4.1", "AttributeError: cython_sources\nerror: subprocess-exited-with-error", "pip install pyyaml==6.0.1"), "6.0.1", "project"),
    "postgres": (cured("pytest", pytest_log('psycopg2.OperationalError: connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused'), "sudo service postgresql start", output=GREEN), "service postgresql start", ""),
    "redis": (cured("npm test", "Error: connect ECONNREFUSED 127.0.0.1:6379\nTests: 1 failed, 1 total", "docker compose up -d redis", "sleep 3", output="Tests: 1 passed, 1 total"), "up -d redis", "project"),
    "redis in the background": (cured("python app.py", traceback("redis.exceptions.ConnectionError: Error 111 connecting to localhost:6379. Connection refused."), "redis-server --daemonize yes"), "redis-server", ""),
    "port in use": (cured("node index.js", "Error: listen EADDRINUSE: address already in use :::3000", "lsof -ti:3000 | xargs kill -9"), "lsof -ti:3000 | xargs kill", ""),
    "npm install": (cured("node index.js", NO_EXPRESS, "npm install express"), "npm install express", "global"),
    "npm ci": (cured("npm test", "> jest\nsh: 1: jest: not found", "npm ci", output="Tests: 3 passed, 3 total", status=127), "npm ci", ""),
    "node option": (corrected("npm run build", OPENSSL, "NODE_OPTIONS=--openssl-legacy-provider npm run build"), "legacy-provider", "project"),
    "exported node option": (cured("npm run build", OPENSSL, "rm -rf node_modules && npm install", ..., "export NODE_OPTIONS=--openssl-legacy-provider"), "legacy-provider", "project"),
    "nvm": (cured("npm run build", OPENSSL, "nvm use 16"), "nvm use 16", "project"),
    "type module": (
        cured("node index.js", "import fs from 'fs';\n^^^^^^\n\nSyntaxError: Cannot use import statement outside a module", edit("/srv/shop/package.json", '"name": "shop",', '"name": "shop",\n"type": "module",')),
        '"type": "module"', ""),
    "require in a module": (
        cured("node index.js", "ReferenceError: __dirname is not defined in ES module scope", edit("/srv/shop/index.js", "const root = __dirname;", "const root = import.meta.dirname;")),
        "import.meta", "project"),
    "types": (cured("npx tsc --noEmit", "src/a.ts(1,16): error TS2580: Cannot find name 'process'. Do you need to install type definitions for node?", "npm i -D @types/node", status=2), "@types/node", "project"),
    "tsconfig": (
        cured("npx tsc", "src/a.ts(1,8): error TS1259: Module '\"express\"' can only be default-imported using the 'esModuleInterop' flag", edit("/srv/shop/tsconfig.json", '"strict": true', '"strict": true,\n"esModuleInterop": true'), status=2),
        "esModuleInterop", ""),
    "npx": (corrected("tsc -p .", "bash: tsc: command not found", "npx tsc -p .", status=127), "npx tsc", "project"),
    "browsers": (cured("npx playwright test", "Error: browserType.launch: Executable doesn't exist at /ms-playwright/chromium-1105/chrome\n  1 failed", "npx playwright install chromium", output="  1 passed (2s)"), "playwright install", "project"),
    "prisma": (cured("npm start", 'Error: @prisma/client did not initialize yet. Please run "prisma generate" and try to import it again.', "npx prisma generate"), "prisma generate", ""),
    "go mod tidy": (cured("go build ./...", GO_SUM, "go mod tidy"), "go mod tidy", "project"),
    "go behind a pipe": ([passes("go test ./... 2>&1 | tail -20", GO_SUM + "\nFAIL\tshop [setup failed]"), passes("go get github.com/google/uuid"), passes("go test ./... 2>&1 | tail -20", GO_OK)], "go get", "global"),
    "cgo behind head": ([passes("go test ./store 2>&1 | head -50", GO_CGO), passes("CGO_ENABLED=1 go test ./store 2>&1 | head -50", GO_OK)], "CGO_ENABLED=1", "project"),
    "cgo behind grep": ([passes("go test ./... 2>&1 | grep -E 'FAIL|ok|cgo'", GO_CGO), passes("go env -w CGO_ENABLED=1"), passes("go test ./... 2>&1 | grep -E 'FAIL|ok|cgo'", GO_OK)], "CGO_ENABLED=1", "project"),
    "status echoed": ([passes('python app.py; echo "exit=$?"', NO_YAML + "\nexit=1"), passes("pip install pyyaml"), passes('python app.py; echo "exit=$?"', "exit=0")], "pyyaml", "global"),
    "or true": ([passes("python app.py || true", NO_YAML), passes("pip install pyyaml"), passes("python app.py")], "pyyaml", "global"),
    "go path": (corrected("go version && go build", "bash: go: command not found", "export PATH=$PATH:/usr/local/go/bin && go version && go build", status=127), "/usr/local/go/bin", ""),
    "go library API": (
        cured("go build ./...", "./auth.go:21:17: undefined: jwt.StandardClaims", edit("/srv/shop/auth.go", "\tjwt.StandardClaims", "\tjwt.RegisteredClaims")),
        "RegisteredClaims", ""),
    "cargo add": (cured("cargo build", "error[E0432]: unresolved import `rand`\n --> src/main.rs:1:5", "cargo add rand", output=FINISHED, status=101), "cargo add rand", "global"),
    "cargo feature": (
        cured("cargo build", "error: cannot find derive macro `Serialize` in this scope\n --> src/main.rs:3:10", edit("/srv/shop/Cargo.toml", 'serde = "1"', 'serde = { version = "1", features = ["derive"] }'), output=FINISHED, status=101),
        "derive", "project"),
    "rustup": (cured("cargo build", "error: package `clap v4.5.0` cannot be built because it requires rustc 1.74 or newer, while the currently active rustc version is 1.70.0", "rustup update stable", output=FINISHED, status=101), "rustup update", "project"),
    "cargo pin": (cured("cargo check", "error[E0282]: type annotations needed for `Box<_>`\n  --> /opt/cargo/registry/src/time-0.3.30/src/mod.rs:83:9", "cargo update -p time --precise 0.3.36", output=FINISHED, status=101), "0.3.36", "project"),
    "java home": (cured("mvn -q package", "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.11.0:compile: Fatal error compiling: error: invalid target release: 21", "export JAVA_HOME=/usr/lib/jvm/java-21-openjdk"), "JAVA_HOME", ""),
    "pom": (
        cured("mvn compile", "[ERROR] /srv/shop/src/main/java/App.java:[3,22] package javax.xml.bind does not exist\n[INFO] BUILD FAILURE", edit("/srv/shop/pom.xml", "<dependencies>", "<dependencies>\n<dependency>\n<groupId>javax.xml.bind</groupId>\n<artifactId>jaxb-api</artifactId>\n<version>2.3.1</version>\n</dependency>"), output="[INFO] BUILD SUCCESS"),
        "jaxb-api", "project"),
    "jakarta": (
        cured("./gradlew build", "src/main/java/Order.java:3: error: package javax.persistence does not exist\nBUILD FAILED in 2s", edit("/srv/shop/src/main/java/Order.java", "import javax.persistence.Entity;", "import jakarta.persistence.Entity;"), output="BUILD SUCCESSFUL in 3s"),
        "jakarta", "project"),
    "gradlew": (cured("./gradlew test", "bash: ./gradlew: Permission denied", "chmod +x gradlew", output="BUILD SUCCESSFUL", status=126), "chmod +x", ""),
    "wrapper": (corrected("mvn test", "bash: mvn: command not found", "./mvnw test", "[INFO] BUILD SUCCESS", 127), "./mvnw", ""),
    "link flag": (corrected("gcc main.c -o main", SQRT, "gcc main.c -o main -lm"), "-lm", "project"),
    "makefile": (cured("make", SQRT + "\nmake: *** [Makefile:4: main] Error 1", edit("/srv/shop/Makefile", "LDLIBS =", "LDLIBS = -lm"), status=2), "-lm", ""),
    "c header": (cured("make", "tls.c:2:10: fatal error: openssl/ssl.h: No such file or directory\nmake: *** [tls.o] Error 1", "apt-get install -y libssl-dev", status=2), "libssl-dev", "global"),
    "c++ standard": (corrected("g++ -std=c++11 a.cpp", "a.cpp:4:10: error: 'optional' is not a member of 'std'", "g++ -std=c++17 a.cpp"), "c++17", "project"),
    "shared library": (cured("./main", "./main: error while loading shared libraries: libzmq.so.5: cannot open shared object file: No such file or directory", "sudo ldconfig", status=127), "ldconfig", ""),
    "docker daemon": (cured("docker ps", NO_DAEMON, "sudo systemctl start docker"), "systemctl start docker", "project"),
    "docker sudo": (corrected("docker build -t shop .", "permission denied while trying to connect to the Docker daemon socket at unix:///var/run/docker.sock", "sudo docker build -t shop ."), "sudo docker", "project"),
    "compose": (corrected("docker-compose up -d", "bash: docker-compose: command not found", "docker compose up -d", status=127), "docker compose", "project"),
    "dockerfile": (
        cured("docker build .", '#6 0.3 E: Unable to locate package curl\nERROR: failed to solve: process "/bin/sh -c apt-get install -y curl" did not complete successfully: exit code: 100', edit("/srv/shop/Dockerfile", "RUN apt-get install -y curl", "RUN apt-get update && apt-get install -y curl")),
        "apt-get update", ""),
    "container name": (cured("docker run -d --name db postgres", 'docker: Error response from daemon: Conflict. The container name "/db" is already in use by container "4f2a".', "docker rm -f db", status=125), "docker rm", ""),
    "git identity": (cured("git commit -m 'Add cart'", "Author identity unknown\n\n*** Please tell me who you are.\nfatal: unable to auto-detect email address", "git config user.email ci@example.org && git config user.name CI", status=128), "git config user.email", "project"),
    "git ownership": (cured("git status", "fatal: detected dubious ownership in repository at '/srv/shop'", "git config --global --add safe.directory /srv/shop", status=128), "safe.directory", ""),
    "git upstream": (corrected("git push", "fatal: The current branch cart has no upstream branch.", "git push -u origin cart", status=128), "-u origin", ""),
    "git behind": (cured("git push", " ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs to 'origin'", "git pull --rebase"), "git pull --rebase", ""),
    "git lock": (cured("git add -A", "fatal: Unable to create '/srv/shop/.git/index.lock': File exists.", "rm -f .git/index.lock", status=128), "index.lock", ""),
    "git histories": (corrected("git pull origin main", "fatal: refusing to merge unrelated histories", "git pull origin main --allow-unrelated-histories", status=128), "--allow-unrelated", "project"),
    "submodule": (cured("cmake -B build", "CMake Error at CMakeLists.txt:9 (add_subdirectory):\n  The source directory third_party/fmt does not contain a CMakeLists.txt file.", "git submodule update --init --recursive"), "submodule update", ""),
    "line endings": (cured("./deploy.sh", "bash: ./deploy.sh: /bin/bash^M: bad interpreter: No such file or directory", "sed -i 's/\\r$//' deploy.sh", status=126), "sed -i", ""),
    "bash not sh": (corrected("sh build.sh", "build.sh: 2: set: Illegal option -o pipefail", "bash build.sh", status=2), "bash build.sh", ""),
    "missing tool": (cured("jq .name package.json", "bash: jq: command not found", "apt-get install -y jq", output='"shop"', status=127), "install -y jq", "global"),
    "missing folder": (cured("python app.py", traceback("FileNotFoundError: [Errno 2] No such file or directory: 'logs/app.log'"), "mkdir -p logs"), "mkdir -p logs", "project"),
    "settings from the example": (cured("npm start", "Error: Missing required setting SHOP_URL", "cp .env.example .env"), "cp .env.example .env", "project"),
    "ulimit": (cured("npm run build", "Error: EMFILE: too many open files, watch", "ulimit -n 8192"), "ulimit -n", "project"),
    "key mode": (cured("ssh -i deploy.pem build true", "Permissions 0644 for 'deploy.pem' are too open.\nLoad key \"deploy.pem\": bad permissions\nPermission denied (publickey).", "chmod 600 deploy.pem", status=255), "chmod 600", ""),
    "one-liner": (cured("python -c 'import cv2'", traceback("ImportError: libGL.so.1: cannot open shared object file: No such file or directory", file="<string>"), "pip uninstall -y opencv-python", "pip install opencv-python-headless"), "headless", "project"),
    "a wider check": ([fails("cd /srv/shop && python -m pytest tests/test_a.py -x -q", "E   ModuleNotFoundError: No module named 'httpx'\n1 error in 0.1s", 2), passes("pip install httpx"), passes("python -m pytest -v", GREEN)], "httpx", "global"),
    "terraform": (cured("terraform plan", "Error: Inconsistent dependency lock file", "terraform init -upgrade"), "init -upgrade", ""),
    "bundler": (cured("bundle exec rspec", "Could not find gem 'pg' in locally installed gems. (Bundler::GemNotFound)", "bundle install", output="3 examples, 0 failures", status=7), "bundle install", ""),
    "pip grumbles":([fails("python app.py",NO_YAML),passes("pip install pyyaml","Collecting pyyaml\nERROR: pip's dependency resolver does not currently take into account all the packages that are installed. This behaviour is the source of the following dependency conflicts.\nfoo 1.0 requires bar<2, but you have bar 3 which is incompatible.\nSuccessfully installed pyyaml-6.0.1\nWARNING: Running pip as the 'root' user can result in broken permissions\n[notice] A new release of pip is available"),passes("python app.py","Loaded 3 rows, 0 errors")],"pyyaml","global"),
    "apt grumbles":([fails("jq . a.json","bash: jq: command not found",127),passes("sudo apt-get install -y jq","Reading package lists...\ndebconf: unable to initialize frontend: Dialog\ndebconf: (No usable dialog-like program is installed, so the dialog based frontend cannot be used.)\ndpkg-preconfigure: unable to re-open stdin: \nSetting up jq (1.6-2) ...\ninvoke-rc.d: could not determine current runlevel\ninvoke-rc.d: policy-rc.d denied execution of start."),passes("jq . a.json",'{"error": null}')],"jq","global"),
    "npm grumbles":([fails("node index.js",NO_EXPRESS),passes("npm i express","npm warn deprecated inflight@1.0.6: This module is not supported, and leaks memory. Do not use it.\n\nadded 64 packages, and audited 65 packages in 2s\n3 high severity vulnerabilities"),passes("node index.js","listening")],"express","global"),
    "a server left running":([fails("curl -sf localhost:8000/health","curl: (7) Failed to connect to localhost port 8000 after 0 ms: Connection refused",7),passes("nohup uvicorn app:app > /tmp/u.log 2>&1 &"),passes("sleep 2"),passes("curl -sf localhost:8000/health","ok")],"uvicorn","project"),
    "psql":(cured("psql -c 'select 1'",'psql: error: connection to server on socket "/var/run/postgresql/.s.PGSQL.5432" failed: No such file or directory',"pg_ctlcluster 15 main start",status=2),"pg_ctlcluster","project"),
    "codegen":(cured("go build ./...","api/server.go:9:2: package shop/gen/pb is not in std (/usr/local/go/src/shop/gen/pb)","make proto"),"make proto","project"),
    "protoc":(cured("pytest","E   ModuleNotFoundError: No module named 'shop.order_pb2'\n1 error in 0.1s","python -m grpc_tools.protoc -I. --python_out=. shop/order.proto",output=GREEN),"protoc","project"),
    "own script":(cured("npm test","Error: fixtures not loaded, table orders is empty\nTests: 1 failed, 1 total","./scripts/load-fixtures.sh",output="Tests: 1 passed, 1 total"),"load-fix","project"),
    "own script's option":(corrected("./run.sh","error: no profile chosen","./run.sh --local"),"--local","project"),
    "own module's name":(cured("python app.py",traceback("AttributeError: module 'shop.cart' has no attribute 'sum_up'"),edit("/srv/shop/shop/views.py","cart.sum_up(x)","cart.total(x)")),"total","project"),
    "env prefix":(corrected("pytest",pytest_log("KeyError: 'DATABASE_URL'"),"DATABASE_URL=sqlite:///t.db pytest",GREEN),"DATABASE_URL","project"),
    "export same line":(corrected("npm test","Error: SHOP_MODE is not set\nTests: 1 failed, 1 total","export SHOP_MODE=test && npm test","Tests: 1 passed, 1 total"),"SHOP_MODE","project"),
    "time zone":(corrected("pytest",RED,"TZ=UTC pytest",GREEN),"TZ=UTC","project"),
    "config write":(cured("python app.py",traceback("FileNotFoundError: [Errno 2] No such file or directory: 'config.yaml'"),edit("/srv/shop/config.yaml","","port: 80")),"port: 80","project"),
    "settings by heredoc":(cured("npx eslint .","ESLint couldn't find an eslint.config.(js|mjs|cjs) file.","cat > eslint.config.js <<'EOF'\nexport default [];\nEOF",status=2),"export default","project"),
    "package marker":(cured("pytest","E   ImportError: attempted relative import with no known parent package\n1 error in 0.1s","touch tests/__init__.py",output=GREEN),"__init__","project"),
    "another Go function":(cured("go build ./...","./main.go:9:2: undefined: ioutil.ReadDirs",edit("/srv/shop/main.go","ioutil.ReadDirs(p)","os.ReadDir(p)")),"os.ReadDir",""),
    "pydantic":([edit("/srv/shop/shop/api.py","a","b"),*cured("pytest",pytest_log("pydantic.errors.PydanticImportError: `BaseSettings` has been moved to the `pydantic-settings` package."),"pip install pydantic-settings",edit("/srv/shop/shop/conf.py","from pydantic import BaseSettings","from pydantic_settings import BaseSettings"),output=GREEN)],"from pydantic_settings","project"),
    "imp":(cured("python app.py",traceback("ModuleNotFoundError: No module named 'imp'"),edit("/srv/shop/app.py","import imp","import importlib")),"importlib",""),
    "moved module":(cured("python app.py",traceback("ModuleNotFoundError: No module named 'sklearn.cross_validation'"),edit("/srv/shop/app.py","from sklearn.cross_validation import a","from sklearn.model_selection import a")),"model_sel",""),
    "a pin that failed first":(cured("python app.py",URL_QUOTE,edit("/srv/shop/requirements.txt","flask==2.2.2","flask==2.2.3"),"pip install -r requirements.txt",...,edit("/srv/shop/requirements.txt","flask==2.2.3","flask==2.2.3\nwerkzeug==2.2.2"),"pip install -r requirements.txt"),"werkzeug==2.2.2",""),
    "rust api":(cured("cargo build","error[E0425]: cannot find function `encode` in crate `base64`\n --> src/main.rs:4:13",edit("/srv/shop/src/main.rs","base64::encode(b)","STANDARD.encode(b)"),output=FINISHED),"STANDARD",""),
    "clean":(cured("npm run build","Error: Cannot find module @rollup/rollup-linux-x64-gnu. npm has a bug related to optional dependencies","rm -rf node_modules package-lock.json","npm install"),"rm -rf",""),
    "heap":(corrected("npm run build","FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory","NODE_OPTIONS=--max-old-space-size=4096 npm run build",status=134),"4096","project"),
    "system packages":(corrected("pip install rich",MANAGED,"pip install --break-system-packages rich","Successfully installed rich"),"break","project"),
    "uv run":(corrected("python app.py",NO_YAML,"uv run python app.py"),"uv run",""),
    "the venv's python":(corrected("python app.py",NO_YAML,".venv/bin/python app.py"),".venv/bin","project"),
    "pip as a module":(corrected("pip install rich","bash: pip: command not found","python3 -m pip install rich",status=127),"-m pip","project"),
    "yarn":(corrected("yarn test","bash: yarn: command not found","npm test","Tests: 1 passed, 1 total",status=127),"npm test",""),
    "stash":(cured("git pull","error: Your local changes to the following files would be overwritten by merge:\n\ta.py\nAborting","git stash"),"git stash",""),
    "platform":(corrected("docker pull mysql:5.7","no matching manifest for linux/arm64/v8 in the manifest list entries","docker pull --platform linux/amd64 mysql:5.7"),"amd64","project"),
    "class path":(corrected("java App","Error: Could not find or load main class App","java -cp out App"),"-cp out","project"),
    "go toolchain":(corrected("go vet ./...","go: go.mod requires go >= 1.23 (running go 1.21.0; GOTOOLCHAIN=local)","GOTOOLCHAIN=auto go vet ./..."),"GOTOOL","project"),
    "tee":([passes("make 2>&1 | tee build.log",SQRT+"\nmake: *** [main] Error 1"),edit("/srv/shop/Makefile","LIBS=","LIBS=-lm"),passes("make 2>&1 | tee build.log","cc main.c -lm")],"-lm",""),
    "a longer timeout":(cured("npx jest","thrown: \"Exceeded timeout of 5000 ms for a test.\nTests: 1 failed, 1 total",edit("/srv/shop/jest.config.js","a: 1,","a: 1,\ntestTimeout: 30000,"),output="Tests: 1 passed, 1 total"),"testTimeout","project"),
    "source env":(cured("python app.py",traceback("KeyError: 'SHOP_URL'"),"set -a && source .env && set +a"),"source .env","project"),
    "conda":(cured("python app.py",NO_YAML,"conda activate shop"),"conda activate","project"),
    "windows launcher":(cured("python app.py",NO_YAML,"py -m pip install pyyaml"),"pyyaml","global"),
    "poetry":(cured("poetry run pytest","E   ModuleNotFoundError: No module named 'respx'\n1 error in 1s","poetry add --group dev respx",output=GREEN),"respx","project"),
    "pnpm":(cured("pnpm build","error during build:\nError: Cannot find package 'sass'","pnpm add -D sass"),"sass","global"),
    "brew":(cured("make","make: cmake: No such file or directory\nmake: *** [all] Error 1","brew install cmake"),"cmake","global"),
    "pin in package.json":(cured("node i.js","Error [ERR_REQUIRE_ESM]: require() of ES Module /srv/shop/node_modules/chalk/source/index.js not supported.",edit("/srv/shop/package.json",'"chalk": "^5.0.0"','"chalk": "^4.1.2"'),"npm install"),"4.1.2","global"),
    "edit after work":([edit("/srv/shop/app.py","a","b"),*cured("python app.py",MAPPING,edit("/srv/shop/app.py","from collections import Mapping","from collections.abc import Mapping"))],"abc","project"),
    "a preset beside its package":([edit("/srv/shop/src/a.ts","a","b"),*cured("npx jest","SyntaxError: Cannot use import statement outside a module\nTests: 1 failed, 1 total","npm i -D ts-jest",edit("/srv/shop/jest.config.js","a: 1,","a: 1,\npreset: 'ts-jest',"),output="Tests: 1 passed, 1 total")],"preset",""),
    "a test environment":(cured("npx jest","ReferenceError: document is not defined\nTests: 1 failed, 1 total","npm i -D jest-environment-jsdom",edit("/srv/shop/jest.config.js","a: 1,","a: 1,\ntestEnvironment: 'jsdom',"),output="Tests: 1 passed, 1 total"),"testEnvironment",""),
    "submodule not imported":(cured("python app.py",traceback("AttributeError: module 'urllib' has no attribute 'request'"),edit("/srv/shop/app.py","import urllib","import urllib.request")),"urllib.request","project"),
    "circular":(cured("python app.py",traceback("ImportError: cannot import name 'db' from partially initialized module 'shop' (most likely due to a circular import) (/srv/shop/shop/__init__.py)"),edit("/srv/shop/shop/models.py","from shop import db","from shop.ext import db")),"shop.ext","project"),
    "plain SQL string":(cured("python app.py",traceback("sqlalchemy.exc.ObjectNotExecutableError: Not an executable object: 'select 1'"),edit("/srv/shop/app.py","c.execute('select 1')","c.execute(text('select 1'))")),"text(",""),
    "encoding":(cured("python app.py",traceback("UnicodeDecodeError: 'ascii' codec can't decode byte 0xc3 in position 3"),edit("/srv/shop/app.py","open(p)","open(p, encoding='utf-8')")),"encoding",""),
    "mypy cfg":(cured("mypy .",'a.py:1: error: Library stubs not installed for "requests"  [import-untyped]\nFound 1 error in 1 file',"pip install types-requests",output="Success: no issues found"),"types-requests","global"),
    "gradle props":(cured("./gradlew build","java.lang.OutOfMemoryError: Java heap space\nBUILD FAILED",edit("/srv/shop/gradle.properties","a=1","a=1\norg.gradle.jvmargs=-Xmx2g"),output="BUILD SUCCESSFUL"),"Xmx2g",""),
    "maven opts":(corrected("mvn test","[ERROR] java.lang.OutOfMemoryError: Metaspace\n[INFO] BUILD FAILURE","MAVEN_OPTS=-Xmx2g mvn test","[INFO] BUILD SUCCESS"),"Xmx2g",""),
    "cmake":(corrected("cmake -B build","CMake Error at CMakeLists.txt:1 (cmake_minimum_required):\n  Compatibility with CMake < 3.5 has been removed from CMake.","cmake -B build -DCMAKE_POLICY_VERSION_MINIMUM=3.5"),"3.5","project"),
    "include":(cured("gcc a.c","a.c:4:3: error: implicit declaration of function 'strlen'",edit("/srv/shop/a.c","#include <stdio.h>","#include <stdio.h>\n#include <string.h>")),"string.h",""),
    "pkgconfig":(cured("cargo build","error: failed to run custom build command for `openssl-sys v0.9.1`\nCould not find directory of OpenSSL installation","sudo apt update","sudo apt install -y pkg-config libssl-dev",output=FINISHED),"libssl-dev","project"),
    "compose port":(cured("docker compose up -d","Error response from daemon: Bind for 0.0.0.0:5432 failed: port is already allocated",edit("/srv/shop/compose.yaml",'- "5432:5432"','- "5433:5432"')),"5433","project"),
    "prune":(cured("docker build .","ERROR: failed to solve: write /var/lib/docker/tmp/x: no space left on device","docker system prune -af"),"prune","project"),
    "usermod":(cured("docker ps","permission denied while trying to connect to the Docker daemon socket","sudo usermod -aG docker $USER","newgrp docker"),"usermod","project"),
    "known hosts":(cured("git clone git@example.org:a/b.git","Host key verification failed.\nfatal: Could not read from remote repository.","ssh-keyscan example.org >> ~/.ssh/known_hosts"),"keyscan",""),
    "diverge":(corrected("git pull","fatal: Need to specify how to reconcile divergent branches.","git pull --no-rebase"),"--no-rebase","project"),
    "fetch first":(cured("git checkout feat","error: pathspec 'feat' did not match any file(s) known to git","git fetch origin"),"git fetch",""),
    "cd":(cured("npm test","npm error enoent Could not read package.json","cd web",output="Tests: 1 passed, 1 total"),"cd web","project"),
    "kill":(cured("npm start","Error: listen EADDRINUSE: address already in use :::3000","kill $(lsof -t -i:3000)"),"kill",""),
    "another port":(corrected("python -m http.server 8000",traceback("OSError: [Errno 98] Address already in use"),"python -m http.server 8001"),"8001",""),
    "alembic":(cured("pytest",pytest_log("sqlalchemy.exc.ProgrammingError: relation \"orders\" does not exist"),"alembic upgrade head",output=GREEN),"alembic upgrade",""),
    "createdb":(cured("pytest",pytest_log('psycopg2.OperationalError: FATAL:  database "shop_test" does not exist'),"psql -c 'create database shop_test'",output=GREEN),"create database","project"),
    "nltk":(cured("python app.py",traceback("LookupError: Resource punkt not found."),"python -m nltk.downloader punkt"),"punkt",""),
    "spacy":(cured("python app.py",traceback("OSError: [E050] Can't find model 'en_core_web_sm'."),"python -m spacy download en_core_web_sm"),"spacy download","project"),
    "go option":(corrected("go build ./...","error obtaining VCS status: exit status 128\n\tUse -buildvcs=false to disable VCS stamping.","go build -buildvcs=false ./..."),"buildvcs","project"),
    "go mod init":(cured("go build","go: go.mod file not found in current directory or any parent directory; see 'go help modules'","go mod init shop"),"go mod init",""),
    "a long search":([fails("python app.py",NO_YAML),*[passes(f"sed -n {n},99p app.py","x") for n in range(15)],passes("pip install pyyaml"),passes("python app.py")],"pyyaml","global"),
    "a long search, then a variable":([fails("npm run build",OPENSSL),*[passes(f"cat a{n}.js","x") for n in range(15)],passes("export NODE_OPTIONS=--openssl-legacy-provider"),passes("npm run build")],"legacy","project"),
    "make gen":(cured("make test","FAIL: schema is stale\nmake: *** [test] Error 1","make schema"),"make schema","project"),
    "own tool":(cured("./check.sh","error: ledger index is corrupt","./tools/reindex --all"),"reindex","project"),
    "unset":(cured("pip install rich","ERROR: Could not install packages due to an OSError: Missing dependencies for SOCKS support.","unset ALL_PROXY"),"unset",""),
}

TIMEOUT = pytest_log("TimeoutError: timed out")
NEW_TEST = edit("/srv/shop/tests/test_cart.py", "import shop", "import shop\ndef test_discount():\n    assert shop.discount(1)")
FEATURE = edit("/srv/shop/shop/cart.py", "TAX = 1", "TAX = 1\ndef discount(n):\n    return n")

JUNK = {
    "flaky": cured("pytest", TIMEOUT, output=GREEN),
    "flaky, looked at": cured("pytest", TIMEOUT, "cat tests/test_cart.py", "git diff", "pip list", "ps aux | grep py", "curl -s localhost:8000/health", "docker ps", "nproc", output=GREEN),
    "flaky, other checks between": cured("pytest", TIMEOUT, "ruff check .", "mypy shop", "python -c 'print(1)'", "npm run lint", output=GREEN),
    "flaky, committed between": cured("pytest", TIMEOUT, "git add -A && git commit -m wip", "git push", output=GREEN),
    "flaky, a note written": cured("pytest", TIMEOUT, edit("/srv/shop/NOTES.md", "", "flaky"), "mkdir -p /tmp/out", output=GREEN),
    "flaky, louder": corrected("pytest", TIMEOUT, "pytest -x -vv --tb=long -s", GREEN),
    "flaky, last failed": corrected("pytest", TIMEOUT, "pytest --lf", GREEN),
    "flaky go": corrected("go test ./...", "--- FAIL: TestPoll (2.00s)\n    poll_test.go:9: context deadline exceeded\nFAIL", "go test -count=1 -v ./...", GO_OK),
    "flaky network": cured("npm install", "npm error code ECONNRESET\nnpm error network aborted", "sleep 10"),
    "flaky, a print added": cured("pytest", TIMEOUT, edit("/srv/shop/shop/cart.py", "    go()", "    print('here', rows)\n    go()"), output=GREEN),
    "flaky, a comment added": cured("pytest", TIMEOUT, edit("/srv/shop/shop/cart.py", "    go()", "    # Sometimes slow.\n    go()"), output=GREEN),
    "test file removed": cured("pytest", TIMEOUT, "git rm tests/test_cart.py", output=GREEN),
    "test file moved away": cured("pytest", TIMEOUT, "mv tests/test_cart.py /tmp/", output=GREEN),
    "test file deleted by patch": cured("pytest", TIMEOUT, Edit("/srv/shop/tests/test_cart.py", "", "delete"), output=GREEN),
    "test function removed": cured("pytest", TIMEOUT, edit("/srv/shop/tests/test_cart.py", "import a\ndef test_total():\n    a.total()", "import a"), output=GREEN),
    "test removed by sed": cured("pytest", TIMEOUT, "sed -i '/def test_total/,+3d' tests/test_cart.py", output=GREEN),
    "test commented out": cured("pytest", TIMEOUT, edit("/srv/shop/tests/test_cart.py", "def test_total():\n    a.total()", "# def test_total():\n#     a.total()"), output=GREEN),
    "test emptied": cured("pytest", TIMEOUT, edit("/srv/shop/tests/test_cart.py", "    assert a.total() == 3", "    pass"), output=GREEN),
    "jest skip": cured("npm test", "TypeError: cart.total is not a function\nTests: 1 failed, 1 total", edit("/srv/shop/cart.test.js", "it('sums', () => {", "it.skip('sums', () => {"), output="Tests: 1 skipped, 1 total"),
    "go skip": cured("go test ./...", GO_CGO, edit("/srv/shop/db_test.go", "func TestOpen(t *testing.T) {", 'func TestOpen(t *testing.T) {\n\tt.Skip("later")'), output=GO_OK),
    "rust ignore": cured("cargo test", "thread 'sums' panicked at src/lib.rs:4:5:\nattempt to divide by zero\ntest result: FAILED.", edit("/srv/shop/src/lib.rs", "#[test]", "#[test]\n#[ignore]"), output="test result: ok."),
    "ignored in config": cured("pytest", TIMEOUT, edit("/srv/shop/pytest.ini", "[pytest]", "[pytest]\naddopts = --ignore=tests/test_cart.py"), output=GREEN),
    "skipTests": corrected("mvn package", "[ERROR] CartTest.total:12 NullPointerException\n[INFO] BUILD FAILURE", "mvn package -DskipTests", "[INFO] BUILD SUCCESS"),
    "gradle without tests": corrected("./gradlew build", "CartTest > total FAILED\n    java.lang.NullPointerException at CartTest.java:12\nBUILD FAILED", "./gradlew build -x test", "BUILD SUCCESSFUL"),
    "silenced": cured("npx tsc", "a.ts(3,1): error TS2322: Type 'string' is not assignable to type 'number'.", edit("/srv/shop/a.ts", "n = s;", "// @ts-ignore\nn = s;")),
    "hidden status": [fails("python app.py", NO_YAML), passes("python app.py 2>/dev/null || true")],
    "scratch in tmp": [edit("/tmp/check.py", "", "import jsno"), *cured("python /tmp/check.py", traceback("ModuleNotFoundError: No module named 'jsno'", file="/tmp/check.py"), edit("/tmp/check.py", "import jsno", "import json"))],
    "scratch by heredoc": [passes("cat > probe.py <<'EOF'\nimport os\nos.getcdw()\nEOF"), *cured("python probe.py", traceback("AttributeError: module 'os' has no attribute 'getcdw'", file="/srv/shop/probe.py"), "sed -i s/getcdw/getcwd/ probe.py")],
    "scratch, write unseen": cured("python scratch.py", traceback("AttributeError: module 'json' has no attribute 'laods'", file="/srv/shop/scratch.py"), edit("/srv/shop/scratch.py", "json.laods(s)", "json.loads(s)")),
    "scratch inline": corrected("python -c 'import json; json.laods(1)'", traceback("AttributeError: module 'json' has no attribute 'laods'", file="<string>"), "python -c 'import json; json.loads(1)'"),
    "scratch node": [edit("/srv/shop/try.js", "", "consle.log(1)"), *cured("node try.js", "ReferenceError: consle is not defined", edit("/srv/shop/try.js", "consle.log(1)", "console.log(1)"))],
    "typo in an attribute": cured("python app.py", traceback("AttributeError: module 'json' has no attribute 'laods'. Did you mean: 'loads'?"), edit("/srv/shop/app.py", "json.laods(s)", "json.loads(s)")),
    "typo in a command": corrected("git comit -m x", "git: 'comit' is not a git command. See 'git --help'.", "git commit -m x"),
    "typo in an option": corrected("pytest --verbos", "pytest: error: unrecognized arguments: --verbos", "pytest --verbose", GREEN),
    "typo in a package": corrected("pip install reqeusts", "ERROR: No matching distribution found for reqeusts", "pip install requests"),
    "another package altogether": corrected("pip install leftpad9", "ERROR: No matching distribution found for leftpad9", "pip install rich"),
    "red, green": [NEW_TEST, *cured("pytest", pytest_log("AttributeError: module 'shop' has no attribute 'discount'"), FEATURE, output=GREEN)],
    "red, green, test unseen": cured("pytest", "tests/test_cart.py:1: in <module>\nE   ImportError: cannot import name 'discount' from 'shop.cart' (/srv/shop/shop/cart.py)\n1 error in 0.1s", FEATURE, output=GREEN),
    "red, green, new module": [NEW_TEST, *cured("pytest", "E   ModuleNotFoundError: No module named 'shop.discount'\n1 error in 0.1s", edit("/srv/shop/shop/discount.py", "", "def discount(n):\n    return n"), output=GREEN)],
    "red, green, stub": cured("pytest", pytest_log("NotImplementedError"), edit("/srv/shop/shop/cart.py", "    raise NotImplementedError", "    return sum(rows)"), output=GREEN),
    "red, green, go": cured("go test ./...", "--- FAIL: TestSum (0.00s)\n    sum_test.go:9: Sum(1, 2) = 0, want 3\nFAIL", edit("/srv/shop/sum.go", "return 0", "return a + b"), output=GO_OK),
    "red, green, jest": [edit("/srv/shop/cart.test.js", "", "test('x', () => cart.tax())"), *cured("npx jest", "TypeError: cart.tax is not a function\nTests: 1 failed, 1 total", edit("/srv/shop/cart.js", "// end", "exports.tax = () => 1"), output="Tests: 1 passed, 1 total")],
    "expectation changed": cured("pytest", RED, edit("/srv/shop/tests/test_cart.py", "assert t == 100", "assert t == 90"), output=GREEN),
    "snapshots rewritten": corrected("npx jest", "expect(received).toMatchSnapshot()\nTests: 1 failed, 1 total", "npx jest -u", "Tests: 1 passed, 1 total"),
    "broken a moment ago": [edit("/srv/shop/app.py", "n = 1", "n = cfg.szie"), *cured("python app.py", traceback("AttributeError: 'Config' object has no attribute 'szie'"), edit("/srv/shop/app.py", "n = cfg.szie", "n = cfg.size"))],
    "still failing behind a pipe": [fails("go test ./...", GO_CGO), passes("go clean -testcache"), passes("go test ./... | tail -3", "FAIL\nFAIL\tshop/store\t0.004s")],
    "a log viewed": [passes("tail -50 error.log", NO_YAML), passes("pip install pyyaml"), passes("tail -50 error.log", "started")],
    "a log searched": [passes("grep -rn -B3 Error logs | head", NO_YAML), passes("pip install pyyaml"), passes("grep -rn -B3 Error logs | head")],
    "a missing file viewed": [fails("cat notes.txt", "cat: notes.txt: No such file or directory"), passes("touch notes.txt"), passes("cat notes.txt")],
    "flaky build":cured("npm test","Error: socket hang up\nTests: 1 failed, 1 total","npm run build",output="Tests: 1 passed, 1 total"),
    "flaky, formatted between":cured("pytest",pytest_log("RuntimeError: event loop is closed"),"ruff format .",output=GREEN),
    "flaky unrelated edit":cured("pytest",pytest_log("ConnectionError: peer went away"),edit("/srv/shop/docs/conf.txt","a","b"),edit("/srv/shop/.gitignore","a","a\nb"),output=GREEN),
    "flaky, a comment and a print":cured("pytest",pytest_log("RuntimeError: event loop is closed"),edit("/srv/shop/shop/cart.py","go()","# why\nprint(rows)\ngo()"),output=GREEN),
    "go test removed":cured("go test ./...","panic: runtime error: index out of range\nFAIL",edit("/srv/shop/a_test.go","}\nfunc TestA(t *testing.T) {\n x()\n}","}"),output=GO_OK),
    "red, green, a method":cured("npm test","TypeError: cart.tax is not a function\nTests: 1 failed, 1 total",edit("/srv/shop/cart.js","class Cart {","class Cart {\n  tax() { return 1 }"),output="Tests: 1 passed, 1 total"),
    "feature java":cured("mvn test","[ERROR] CartTest.java:[9,5] cannot find symbol\n  symbol: method tax()\n[INFO] BUILD FAILURE",edit("/srv/shop/src/main/java/Cart.java","class Cart {","class Cart {\n int tax() { return 1; }"),output="[INFO] BUILD SUCCESS"),
    "red, green, a parameter":cured("pytest",pytest_log("TypeError: total() got an unexpected keyword argument 'discount'","tests/test_cart.py:4: in test_d"),edit("/srv/shop/shop/cart.py","def total(rows):","def total(rows, discount=0):"),output=GREEN),
    "scratch name":cured("python /tmp/t.py",traceback("TypeError: bad operand",file="/tmp/t.py"),edit("/tmp/t.py","-x","-y")),
    "scratch import typo":[edit("/srv/shop/check.py","","from collections import OrderDict"),*cured("python check.py",MAPPING.replace("Mapping","OrderDict"),edit("/srv/shop/check.py","OrderDict","OrderedDict"))],
    "rm test dir":cured("pytest",TIMEOUT,"rm -rf tests/integration",output=GREEN),
    "test removed by find":cured("pytest",pytest_log("KeyError: 'a'"),"find tests -name 'test_cart.py' -delete",output=GREEN),
    "error swallowed":cured("python app.py",traceback("KeyError: 'a'"),edit("/srv/shop/app.py","go()","try:\n    go()\nexcept Exception:\n    pass")),
    "an error echoed":[passes("echo 'Error: Cannot find module x'","Error: Cannot find module x"),passes("npm i x"),passes("echo 'Error: Cannot find module x'","")],
    "flaky diff":cured("cargo test","thread 'a' panicked at src/a.rs:1:1:\nrace lost\ntest result: FAILED.","git status","cargo check",output="test result: ok."),
    "flaky other run":cured("pytest",pytest_log("RuntimeError: lost race"),"python app.py --help","python app.py",output=GREEN),
    "flaky workers":corrected("go test ./...","--- FAIL: TestA (0s)\nFAIL","go test -race ./...",GO_OK),
    "flaky, more reporting":corrected("pytest",pytest_log("RuntimeError: lost race"),"pytest -rA --durations=5 -l",GREEN),
    "spec removed":cured("npm test","TypeError: a is undefined\nTests: 1 failed, 1 total","rm src/a.spec.ts",output="Tests: 1 passed, 1 total"),
    "java test removed":cured("mvn test","[ERROR] CartTest.a:1 NullPointer\n[INFO] BUILD FAILURE",edit("/srv/shop/src/test/java/CartTest.java","{\n@Test\nvoid a() {}\n}","{\n}"),output="[INFO] BUILD SUCCESS"),
    "rust test removed":cured("cargo test","thread 'a' panicked at src/lib.rs:4:5:\nattempt to divide by zero\ntest result: FAILED.",edit("/srv/shop/src/lib.rs","}\n#[test]\nfn a() { d(0); }","}"),output="test result: ok."),
    "rust tdd":cured("cargo test","error[E0599]: no method named `tax` found for struct `Cart`",edit("/srv/shop/src/lib.rs","impl Cart {","impl Cart {\n    pub fn tax(&self) {}"),output="test result: ok."),
    "go tdd":cured("go test ./...","./a_test.go:5:4: c.Tax undefined (type Cart has no field or method Tax)\nFAIL\tshop [build failed]",edit("/srv/shop/a.go","}","}\nfunc (c Cart) Tax() int { return 1 }"),output=GO_OK),
    "scratch sh":[edit("/srv/shop/t.sh","","ehco hi"),*cured("bash t.sh","t.sh: line 1: ehco: command not found",edit("/srv/shop/t.sh","ehco hi","echo hi"),status=127)],
    "scratch chmod":[edit("/tmp/t.sh","","echo hi"),*cured("/tmp/t.sh","bash: /tmp/t.sh: Permission denied","chmod +x /tmp/t.sh",status=126)],
    "scratch heredoc":corrected("python - <<'EOF'\nimport jsno\nEOF",traceback("ModuleNotFoundError: No module named 'jsno'"),"python - <<'EOF'\nimport json\nEOF"),
    "git hook removed":cured("git commit -m a","ruff....Failed\nerror: hook failed","rm .git/hooks/pre-commit"),
    "coverage floor lowered":cured("pytest","FAIL Required test coverage of 90% not reached.\nERROR: Coverage failure: total of 80 is less than fail-under=90",edit("/srv/shop/pyproject.toml","fail_under = 90","fail_under = 70"),output=GREEN),
}
