import { createPool } from "mysql2-oldest/promise";
import { startMariadb } from "../support/mariadb.js";
import { describeMysqlFaults } from "./mysql-family-faults.js";

describeMysqlFaults("MariaDB and the oldest mysql2", startMariadb, createPool);
