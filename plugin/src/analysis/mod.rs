//! From the ring to the state: a pool of threads, a worker for each instance, and its takes.

pub(crate) mod activation;
mod loops;
mod placing;
mod pool;
mod segment;
mod take;
mod worker;
