fn main() {
    clcheck_build::record();
}
