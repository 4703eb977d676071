"""Publishes packages on a PackageSite, in the forms that npm, pip and Cargo fetch."""

import base64
import hashlib
import io
import json
import tarfile
import zipfile


def _tarball(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def url_of(site):
    return f"http://127.0.0.1:{site.server_port}"


def npm_project(site, packages, version="1.0.0", **manifest):
    """Publishes the packages, each given by its files. Returns the files that ask for them."""
    manifest = {"name": "garden", "dependencies": dict.fromkeys(packages, version), **manifest}
    locked = {"": {"name": "garden", "dependencies": manifest["dependencies"]}}
    for name, files in packages.items():
        files = {"package.json": json.dumps({"name": name, "version": version}), **files}
        path = f"/{name}/-/{name}-{version}.tgz"
        site.files[path] = _tarball({f"package/{file}": text for file, text in files.items()})
        digest = base64.b64encode(hashlib.sha512(site.files[path]).digest()).decode()
        locked[f"node_modules/{name}"] = {
            "version": version,
            "resolved": url_of(site) + path,
            "integrity": f"sha512-{digest}",
        }
    lock = {"name": "garden", "lockfileVersion": 3, "packages": locked}
    return {
        "package.json": json.dumps(manifest),
        "package-lock.json": json.dumps(lock),
        ".npmrc": f"registry={url_of(site)}\nupdate-notifier=false\n",
    }


def pip_project(site, name, source):
    """Publishes one module, whose `main` is also a command. Returns the files that ask for it."""
    packed, info = io.BytesIO(), f"{name}-1.dist-info"
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(f"{name}.py", source)
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        archive.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        archive.writestr(f"{info}/entry_points.txt", f"[console_scripts]\n{name} = {name}:main\n")
        archive.writestr(f"{info}/RECORD", "")
    wheel = f"{name}-1-py3-none-any.whl"
    site.files[f"/{wheel}"] = packed.getvalue()
    site.files[f"/simple/{name}/"] = f'<!DOCTYPE html><a href="/{wheel}">{wheel}</a>'.encode()
    return {"requirements.txt": f"--index-url {url_of(site)}/simple\n{name}==1\n"}


def cargo_project(site, name, source):
    """Publishes one library in a sparse index. Returns the files that ask for it."""
    manifest = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    crate = _tarball(
        {f"{name}-1.0.0/Cargo.toml": manifest.format(name), f"{name}-1.0.0/src/lib.rs": source}
    )
    checksum, index = hashlib.sha256(crate).hexdigest(), f"sparse+{url_of(site)}/index/"
    entry = {"name": name, "vers": "1.0.0", "deps": [], "cksum": checksum, "features": {}}
    site.files[f"/crates/{name}/1.0.0/download"] = crate
    site.files["/index/config.json"] = json.dumps({"dl": f"{url_of(site)}/crates"}).encode()
    site.files[f"/index/{name[:2]}/{name[2:4]}/{name}"] = json.dumps(entry).encode()
    package = '[[package]]\nname = "{}"\nversion = "1.0.0"\n'
    return {
        ".cargo/config.toml": f'[registries.own]\nindex = "{index}"\n',
        "Cargo.toml": manifest.format("garden")
        + f'[dependencies]\n{name} = {{version = "1", registry = "own"}}\n',
        "Cargo.lock": "version = 3\n\n"
        + package.format("garden")
        + f'dependencies = [\n "{name}",\n]\n\n'
        + package.format(name)
        + f'source = "{index}"\nchecksum = "{checksum}"\n',
    }
