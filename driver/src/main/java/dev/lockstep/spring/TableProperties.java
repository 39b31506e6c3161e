package dev.lockstep.spring;

/**
 * The keys under {@code lockstep.table.<name>}. The configuration metadata names this type, since
 * an IDE completes the keys inside a map only from the properties of its values' type.
 */
public interface TableProperties {
  Boolean getEnabled();

  void setEnabled(Boolean value);

  Boolean getOrder();

  void setOrder(Boolean value);

  Boolean getRetry();

  void setRetry(Boolean value);

  String getGate();

  void setGate(String value);

  Boolean getPrevent();

  void setPrevent(Boolean value);

  Boolean getLockLoaded();

  void setLockLoaded(Boolean value);

  String getCollapse();

  void setCollapse(String value);

  String getFuse();

  void setFuse(String value);

  String getParent();

  void setParent(String value);

  Boolean getResolveKeys();

  void setResolveKeys(Boolean value);

  Integer getChunkSize();

  void setChunkSize(Integer value);

  Boolean getIsolateFailures();

  void setIsolateFailures(Boolean value);
}
