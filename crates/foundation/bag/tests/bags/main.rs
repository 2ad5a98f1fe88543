//! Bags that are written here, by our writer and by the storage libraries, and then read back.

mod damage;
mod files;
mod folders;
mod forms;
mod limits;
mod recorded;
mod ros1;
