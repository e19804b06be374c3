# Installs what the scripts need. To be sourced at the root of the repository.

# install_packages NAME...: installs those that are missing (Debian or Ubuntu).
install_packages() {
    local package missing=() root=()
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "installing ${missing[*]}" >&2
    ((EUID == 0)) || root=(sudo)
    "${root[@]}" apt-get update
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

# install_drivers FOLDER: the tests expect PoCL and rusticl there, whatever else the machine has.
install_drivers() {
    install_packages ocl-icd-opencl-dev pocl-opencl-icd mesa-opencl-icd
    mkdir -p "$1"
    cp /etc/OpenCL/vendors/{pocl,rusticl}.icd "$1"
}

# install_rust FOLDER ARGUMENT...: puts conda-forge's packages of Rust there, unless they are there.
# They are its official builds, and need none of the C toolchain that they would bring along.
install_rust() {
    install_conda "$1" --no-deps "${@:2}"
}

# install_conda FOLDER ARGUMENT...: puts packages of conda-forge there, unless they are there.
install_conda() {
    local folder=$1
    shift
    [[ $(cat "$folder/installed" 2>/dev/null) != "$*" ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "error: micromamba is needed to install from conda-forge; put it on the PATH" >&2
        exit 1
    fi
    echo "installing $*" >&2
    rm -rf "$folder"
    micromamba create --quiet --yes --channel conda-forge --prefix "$(realpath -m "$folder")" "$@"
    echo "$*" >"$folder/installed"
}
